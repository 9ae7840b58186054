import { hash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { RewindowError } from '../../shared/errors.ts';

declare module 'fastify' {
  interface FastifyRequest {
    authorised: boolean;
  }
}

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i;
const COOKIE_SECONDS = 400 * 24 * 60 * 60;

const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

/** A foreign Host is a page that has rebound its name to us; a foreign Origin is another site, or another local port. */
function refuseForeign({ headers: { host = '', origin } }: FastifyRequest): void {
  if (!LOOPBACK_HOST.test(host))
    throw new RewindowError('forbidden', 'Rewindow answers only on 127.0.0.1 and localhost.');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new RewindowError('forbidden', 'Rewindow takes no requests from other sites.');
  }
}

export function guardAccess(app: FastifyInstance, token: string): void {
  const expected = digest(token);
  const isToken = (given: string | null | undefined): boolean =>
    Boolean(given) && timingSafeEqual(digest(given ?? ''), expected);
  // Cookies ignore the port, so each data folder has a name of its own.
  const cookieName = `rewindow_${digest(`cookie ${token}`).toString('hex', 0, 4)}`;

  app.decorateRequest('authorised', false);
  app.addHook('onRequest', async (request, reply) => {
    refuseForeign(request);
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    request.authorised = isToken(bearer) || isToken(request.cookies[cookieName]);

    // The matched route decides too, since a path can be spelled with escapes.
    if (request.routeOptions.url?.startsWith('/api/') || request.url.startsWith('/api/')) {
      reply.header('cache-control', 'no-store');
      if (request.authorised) return;
      throw new RewindowError(
        'unauthorized',
        'Open the address that rewindow printed, or send its token as a Bearer token.',
      );
    }

    const address = new URL(`http://localhost/${request.url.replace(/^[/\\]+/, '')}`);
    if (!address.searchParams.has('token')) return;
    if (isToken(address.searchParams.get('token'))) {
      reply.setCookie(cookieName, token, { httpOnly: true, sameSite: 'strict', path: '/', maxAge: COOKIE_SECONDS });
    }
    address.searchParams.delete('token');
    return reply.header('cache-control', 'no-store').redirect(address.pathname.replace(/^\/+/, '/') + address.search);
  });
}
