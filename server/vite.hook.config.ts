import { defineConfig } from 'vite';
import { LICENCES_FILE, notices } from '../scripts/notices.ts';

// The hook is copied into the data folder, so it is one file. As CommonJS, Node starts it sooner.
export default defineConfig({
  logLevel: 'warn',
  plugins: [notices()],
  ssr: { noExternal: true },
  build: {
    ssr: 'server/protection/hook.ts',
    target: 'node20',
    outDir: 'dist/hook',
    reportCompressedSize: false,
    license: { fileName: LICENCES_FILE },
    rolldownOptions: { output: { format: 'cjs', entryFileNames: 'hook.cjs', codeSplitting: false } },
  },
});
