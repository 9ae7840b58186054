import { defineConfig } from 'vite';

// The hook is copied into the data folder, so it is one file. As CommonJS, Node starts it sooner.
export default defineConfig({
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: {
    ssr: 'server/protection/hook.ts',
    target: 'node20',
    outDir: 'dist/hook',
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: { output: { format: 'cjs', entryFileNames: 'hook.cjs', codeSplitting: false } },
  },
});
