import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Endpoint, RequestOf, ResponseOf } from '../../shared/api/endpoint.ts';
import { ErrorBody } from '../../shared/api/error-body.ts';
import { RewindowError } from '../../shared/errors.ts';
import { asBuffer } from '../domain/content-format.ts';

export interface Download {
  bytes: Uint8Array;
  type: string;
  /** Offered to the browser as the file's name. */
  fileName?: string;
  headers?: Record<string, string>;
}

type Handler<E extends Endpoint, Result> = (request: RequestOf<E>) => Result | Promise<Result>;

/** Serves the endpoints of `shared/api`, validated and documented from their schemas. */
export class Router {
  constructor(
    readonly app: FastifyInstance,
    /** Says whether it found and mended the cause of an unexplained failure. */
    private readonly mend: () => Promise<boolean>,
  ) {}

  json<E extends Endpoint>(endpoint: E, handler: Handler<E, ResponseOf<E>>): void {
    this.add(endpoint, handler);
  }

  bytes<E extends Endpoint>(endpoint: E, handler: Handler<E, Download>): void {
    this.add(endpoint, async (request, reply) => {
      const { bytes, type, fileName, headers = {} } = await handler(request);
      const name = fileName === undefined ? '' : `; filename*=UTF-8''${headerSafe(fileName)}`;
      reply.type(type).headers({ ...headers, 'content-disposition': `attachment${name}` });
      return asBuffer(bytes);
    });
  }

  private add<E extends Endpoint>(endpoint: E, handler: (request: RequestOf<E>, reply: FastifyReply) => unknown): void {
    const { method, path, summary, params, query, body, response } = endpoint;
    this.app.route({
      method,
      url: `/api${path}`,
      schema: {
        summary,
        ...(params && { params }),
        ...(query && { querystring: query }),
        ...(body && { body }),
        response: { ...(response && { 200: response }), '4xx': ErrorBody, '5xx': ErrorBody },
      },
      handler: async (request, reply) => {
        const client = new AbortController();
        reply.raw.once('close', () => client.abort(new RewindowError('unavailable', 'The client has left.')));
        const parts = { params: request.params, query: request.query, body: request.body, signal: client.signal };
        const answer = async (): Promise<unknown> => handler(parts as RequestOf<E>, reply);
        return answer().catch(async (error) => {
          // Only a read is safe to try twice.
          if (method === 'GET' && !(error instanceof RewindowError) && (await this.mend())) return answer();
          throw error;
        });
      },
    });
  }
}

function headerSafe(name: string): string {
  return [...Buffer.from(name)]
    .map((byte) =>
      /[\w.-]/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte) : `%${byte.toString(16).padStart(2, '0')}`,
    )
    .join('');
}
