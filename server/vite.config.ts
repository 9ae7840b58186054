import { defineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };
import { LICENCES_FILE, notices } from '../scripts/notices.ts';

// Node takes most of a second to load the server as a thousand small files, so it is bundled.
export default defineConfig({
  logLevel: 'warn',
  plugins: [notices()],
  // The run-time dependencies are those that load native code, WebAssembly or scripts from their own folders.
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/server',
    sourcemap: true,
    reportCompressedSize: false,
    license: { fileName: LICENCES_FILE },
    rolldownOptions: {
      input: { 'cli/main': 'server/cli/main.ts', 'workers/worker': 'server/workers/worker.ts' },
      output: { chunkFileNames: 'chunks/[name]-[hash].js', sourcemapExcludeSources: true },
    },
  },
});
