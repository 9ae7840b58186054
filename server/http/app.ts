import helmet from '@fastify/helmet';
import { fastifySSE } from '@fastify/sse';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyBaseLogger, type FastifyInstance } from 'fastify';
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import { startDemo } from '../../shared/api/status.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Services } from '../compose.ts';
import { version } from '../package-files.ts';
import { guardAccess } from './access.ts';
import { serveDashboard } from './dashboard.ts';
import { answerErrors } from './errors.ts';
import { streamEvents } from './event-stream.ts';
import { Router } from './router.ts';
import { findRoutes } from './routes/find.ts';
import { historyRoutes } from './routes/history.ts';
import { operationsRoutes } from './routes/operations.ts';
import { pinsRoutes } from './routes/pins.ts';
import { protectionRoutes } from './routes/protection.ts';
import { statusRoutes } from './routes/status.ts';
import { storageRoutes } from './routes/storage.ts';
import { workspaceRoutes } from './routes/workspace.ts';

const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  workerSrc: ["'self'"],
  connectSrc: ["'self'"],
  fontSrc: ["'self'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  // Monaco positions every line with an inline style.
  styleSrc: ["'self'", "'unsafe-inline'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

export interface AppOptions {
  token: string;
  /** Starts the sample server and gives its address. */
  openDemo?(): Promise<string>;
  /** Takes the place of the built dashboard, for development. */
  serveSource?(app: FastifyInstance): Promise<void>;
}

export async function buildApp(
  services: Services,
  { token, openDemo, serveSource }: AppOptions,
): Promise<FastifyInstance> {
  const app = Fastify({
    // Its own messages can quote an address, which can hold the token.
    loggerInstance: services.log.logger.child({}, { level: 'error' }) as FastifyBaseLogger,
    bodyLimit: LIMITS.requestBodyBytes,
    // An open event stream would otherwise hold `close` for ever.
    forceCloseConnections: true,
    frameworkErrors: (error, _, reply) => {
      const body = JSON.stringify({ code: 'bad_request', message: error.message });
      reply.raw.writeHead(error.statusCode ?? 400, { 'content-type': 'application/json' }).end(body);
    },
  });
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  acceptOnlyJson(app);
  answerErrors(app, services.log);

  await app.register(helmet, {
    contentSecurityPolicy: !serveSource && { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
    strictTransportSecurity: false,
  });
  await app.register(fastifySSE);
  await app.register(swagger, {
    openapi: {
      info: { title: 'Rewindow', version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  guardAccess(app, token);
  app.addHook('onResponse', async ({ method, routeOptions }, { statusCode, elapsedTime }) =>
    services.log.debug('request', { method, route: routeOptions.url, statusCode, ms: Math.round(elapsedTime) }),
  );

  const router = new Router(app, () => services.indexer.rebuildIfDamaged());
  for (const routes of [
    statusRoutes,
    historyRoutes,
    operationsRoutes,
    pinsRoutes,
    protectionRoutes,
    storageRoutes,
    findRoutes,
    workspaceRoutes,
  ]) {
    routes(router, services);
  }
  if (openDemo) router.json(startDemo, async () => ({ url: await openDemo() }));
  streamEvents(app, services.events);
  app.get('/api/openapi.json', { schema: { hide: true } }, () => app.swagger());
  await (serveSource ?? serveDashboard)(app);
  return app;
}

/** A form on another site can post plain text without asking; and scripts often name JSON but send no body. */
function acceptOnlyJson(app: FastifyInstance): void {
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) =>
    body === '' ? done(null, undefined) : parseJson(request, body, done),
  );
}
