import { hash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { RewindowError } from '../../shared/errors.ts';

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i;

const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

/** A foreign Host is a page that has rebound its name to us; a foreign Origin is another site, or another local port. */
function refuseForeign({ headers: { host = '', origin } }: FastifyRequest): void {
  if (!LOOPBACK_HOST.test(host))
    throw new RewindowError('forbidden', 'Rewindow answers only on 127.0.0.1 and localhost.');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new RewindowError('forbidden', 'Rewindow takes no requests from other sites.');
  }
}

/** The token comes in a header alone. A cookie would also go to every other server on this host, whatever its port. */
export function guardAccess(app: FastifyInstance, token: string): void {
  const expected = digest(token);
  app.addHook('onRequest', async (request, reply) => {
    refuseForeign(request);
    // The matched route decides too, since a path can be spelled with escapes.
    if (!request.routeOptions.url?.startsWith('/api/') && !request.url.startsWith('/api/')) return;
    reply.header('cache-control', 'no-store');
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    if (timingSafeEqual(digest(bearer), expected)) return;
    throw new RewindowError(
      'unauthorized',
      'Open the address that rewindow printed, or send its token as a Bearer token.',
    );
  });
}
