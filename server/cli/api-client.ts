import type { FastifyInstance } from 'fastify';
import { type CallOf, type Endpoint, type Page, type ResponseOf, urlOf } from '../../shared/api/endpoint.ts';
import { ErrorBody } from '../../shared/api/error-body.ts';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { ServerAddress } from '../files/data-folder.ts';

export interface RawReply {
  status: number;
  bytes: Buffer;
  headers: Record<string, unknown>;
}

type Transport = (method: Endpoint['method'], url: string, body?: string) => Promise<RawReply>;

const headersFor = (token: string): Record<string, string> => ({
  authorization: `Bearer ${token}`,
  'content-type': 'application/json',
});

/** The API, for commands and tests: over HTTP to a running server, or straight into an app in this process. */
export class ApiClient {
  private constructor(
    private readonly transport: Transport,
    /** Of the running server. */
    readonly origin?: string,
  ) {}

  static overHttp({ origin, token }: ServerAddress): ApiClient {
    return new ApiClient(async (method, url, body) => {
      try {
        const reply = await fetch(origin + url, { method, headers: headersFor(token), body });
        return {
          status: reply.status,
          bytes: Buffer.from(await reply.arrayBuffer()),
          headers: Object.fromEntries(reply.headers),
        };
      } catch (cause) {
        const state = 'A change that it had begun is finished or rolled back, at the latest when Rewindow next starts';
        const message = `The server stopped before it answered. ${method === 'GET' ? 'Nothing was changed' : state}. Run the command again.`;
        throw new RewindowError('unavailable', message, { cause });
      }
    }, origin);
  }

  /** The same API, with each request run through `around`. */
  wrapped(around: (request: Promise<RawReply>) => Promise<RawReply>): ApiClient {
    return new ApiClient((...request) => around(this.transport(...request)), this.origin);
  }

  static inProcess(app: FastifyInstance, token: string): ApiClient {
    return new ApiClient(async (method, url, body) => {
      const reply = await app.inject({ method, url, headers: headersFor(token), body });
      return { status: reply.statusCode, bytes: reply.rawPayload, headers: reply.headers };
    });
  }

  /** Throws the server's refusal as a RewindowError. */
  async raw<E extends Endpoint>(endpoint: E, call: CallOf<E> = {}): Promise<RawReply> {
    const reply = await this.transport(endpoint.method, urlOf(endpoint, call), JSON.stringify(call.body));
    if (reply.status < 400) return reply;
    const { code, message } = ErrorBody.parse(JSON.parse(reply.bytes.toString()));
    throw new RewindowError(code, message);
  }

  async call<E extends Endpoint>(endpoint: E, call: CallOf<E> = {}): Promise<ResponseOf<E>> {
    return JSON.parse((await this.raw(endpoint, call)).bytes.toString());
  }

  /** Every item of a list, page by page. */
  async all<E extends Endpoint>(endpoint: E, call: CallOf<E> = {}): Promise<ItemOf<E>[]> {
    const items: ItemOf<E>[] = [];
    let cursor: string | undefined;
    do {
      const query = { limit: LIMITS.pageSize, ...call.query, cursor };
      const page = (await this.call(endpoint, { ...call, query } as unknown as CallOf<E>)) as Page<ItemOf<E>>;
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return items;
  }
}

type ItemOf<E extends Endpoint> = ResponseOf<E> extends Page<infer Item> ? Item : never;
