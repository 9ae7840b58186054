import { fileURLToPath } from 'node:url';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { LICENCES_FILE, notices } from '../scripts/notices.ts';

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  logLevel: 'warn',
  plugins: [react(), tailwindcss(), notices()],
  worker: { format: 'es' },
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The content security policy allows no inlined fonts or workers.
    assetsInlineLimit: 0,
    // Monaco is one large chunk, loaded with the first diff.
    chunkSizeWarningLimit: 4000,
    // The server is local, so preloading saves less time than its list of chunks costs.
    modulePreload: false,
    license: { fileName: LICENCES_FILE },
    reportCompressedSize: false,
  },
});
