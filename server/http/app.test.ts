import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/limits.ts';
import { runningApp, testHome } from '../testing/running-app.ts';

async function served() {
  const { app, folder } = await runningApp(testHome());
  const bearer = { authorization: `Bearer ${folder.token}` };
  const send = (url, { headers = {}, ...rest } = {}) =>
    app.inject({ url, headers: { ...bearer, ...headers }, ...rest });
  return { app, token: folder.token, send };
}

const refusal = (reply) => [reply.statusCode, reply.json().code];

describe('access', () => {
  it('asks for the token on every route of the API', async () => {
    const { app, send } = await served();
    const { paths } = (await send('/api/openapi.json')).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) => Object.keys(methods).map((each) => [each, path]));
    expect(routes).toContainEqual(['get', '/api/sessions/{id}/checkpoints']);
    for (const [method, path] of [...routes, ['get', '/api/openapi.json'], ['get', '/%61pi/status']]) {
      const reply = await app.inject({
        method,
        url: path.replace(/\{\w+\}/g, 'a'),
        headers: { authorization: 'Bearer a' },
      });
      expect([path, ...refusal(reply)]).toEqual([path, 401, 'unauthorized']);
    }
  });

  it('opens the page without a cookie, and takes the token from no place but the header', async () => {
    const { app, token } = await served();
    const page = await app.inject(`/storage?token=${token}`);
    expect([page.statusCode, page.cookies, page.body.includes(token)]).toEqual([200, [], false]);
    expect((await app.inject({ url: `/api/status?token=${token}`, cookies: { token } })).statusCode).toBe(401);
  });

  it.each([
    { host: 'other.invalid' },
    { host: '127.0.0.1.other.invalid:7394' },
    { host: '127.0.0.1:7394', origin: 'http://other.invalid' },
    { host: '127.0.0.1:7394', origin: 'http://127.0.0.1:3000' },
    { host: '127.0.0.1:7394', origin: 'null' },
  ])('refuses %j even with the token', async (headers) => {
    const { send } = await served();
    for (const url of ['/', '/api/status']) {
      const reply = await send(url, { headers });
      expect(refusal(reply)).toEqual([403, 'forbidden']);
      expect(reply.headers['access-control-allow-origin']).toBeUndefined();
    }
  });

  it('lets the page load and call nothing but its own server', async () => {
    const { send } = await served();
    const policy = (await send('/')).headers['content-security-policy'].split(';');
    expect(policy).toEqual(expect.arrayContaining(["default-src 'none'", "script-src 'self'", "connect-src 'self'"]));
  });
});

describe('bad requests', () => {
  const json = { 'content-type': 'application/json' };
  it.each([
    ['/api/nothing', {}, 404, 'not_found'],
    ['/api/sessions/unknown', {}, 404, 'not_found'],
    [`/api/contents/${'0'.repeat(64)}`, {}, 404, 'content_unavailable'],
    ['/api/sessions?limit=0', {}, 400, 'bad_request'],
    ['/api/sessions?cursor=nonsense', {}, 400, 'bad_request'],
    ['/api/sessions/%ff', {}, 400, 'bad_request'],
    ['/api/roots', { method: 'PUT', headers: json, body: '{"roots":' }, 400, 'bad_request'],
    ['/api/rescan', { method: 'POST', headers: { 'content-type': 'text/plain' }, body: 'a' }, 400, 'bad_request'],
    ['/api/roots', { method: 'PUT', headers: json, body: ' '.repeat(LIMITS.requestBodyBytes + 1) }, 413, 'too_large'],
  ])('answers %s with a code and a message', async (url, request, status, code) => {
    const { send } = await served();
    const reply = await send(url, request);
    expect([reply.statusCode, reply.json()]).toEqual([status, { code, message: expect.stringMatching(/\w/) }]);
  });

  it('takes a JSON request without a body', async () => {
    const { send } = await served();
    expect((await send('/api/rescan', { method: 'POST', headers: json })).json()).toMatchObject({ indexing: false });
  });
});
