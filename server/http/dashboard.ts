import { readFile } from 'node:fs/promises';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { RewindowError } from '../../shared/errors.ts';
import { isMissing } from '../domain/system-error.ts';
import { packageFile } from '../package-files.ts';

const WEB_DIR = packageFile('dist', 'web');

async function sendPage(reply: FastifyReply): Promise<FastifyReply> {
  const page = await readFile(`${WEB_DIR}/index.html`).catch((error) => {
    throw isMissing(error) ? new RewindowError('not_found', 'The dashboard is not built. Run "npm run build".') : error;
  });
  // The page holds no data. Without the token it explains how to get in.
  return reply.header('cache-control', 'no-store').type('text/html; charset=utf-8').send(page);
}

/** Serves the built dashboard. Every view has a URL, so any other page address gets the same page. */
export async function serveDashboard(app: FastifyInstance): Promise<void> {
  await app.register(fastifyStatic, {
    root: `${WEB_DIR}/assets`,
    prefix: '/assets/',
    index: false,
    immutable: true,
    maxAge: '1y',
    suppressWarning: true,
  });
  app.setNotFoundHandler((request, reply) => {
    if (['GET', 'HEAD'].includes(request.method) && !/^\/(?:api|assets)\//.test(request.url)) return sendPage(reply);
    throw new RewindowError('not_found', 'There is no such route. /api/openapi.json lists them.');
  });
}
