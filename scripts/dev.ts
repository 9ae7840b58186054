// `npm run dev`: the server from source, restarted by tsx on a change, with Vite inside it for the dashboard.
// It takes --home, --data-dir and --port, and serves the demo unless it is given a home.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { FastifyInstance } from 'fastify';
import { createServer } from 'vite';
import { DEFAULT_PORT, serve } from '../server/cli/serve.ts';
import { RewindowError } from '../shared/errors.ts';

async function serveSource(app: FastifyInstance): Promise<void> {
  const vite = await createServer({
    configFile: 'web/vite.config.ts',
    // This loader leaves no temporary module for tsx to take as a change.
    configLoader: 'native',
    server: { middlewareMode: true, hmr: { server: app.server } },
  });
  app.setNotFoundHandler((request, reply) => {
    if (request.url.startsWith('/api/')) throw new RewindowError('not_found', 'There is no such route.');
    reply.hijack();
    vite.middlewares(request.raw, reply.raw);
  });
}

const { values } = parseArgs({
  options: { home: { type: 'string', multiple: true }, 'data-dir': { type: 'string' }, port: { type: 'string' } },
});
const demo = values.home === undefined;
// A lasting data folder keeps the token, so that an open page outlives a restart.
const dataDir = values['data-dir'] ?? (demo ? join(tmpdir(), 'rewindow-dev') : undefined);
const { url } = await serve(
  { demo, home: values.home, dataDir, port: Number(values.port ?? DEFAULT_PORT + 1) },
  serveSource,
);
console.log(`Rewindow is running from source at ${url}`);
