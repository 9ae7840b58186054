import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, type Page } from 'playwright/test';
import type { TurnScript } from '../../server/stores/builder.ts';
import { registry } from '../../server/stores/registry.ts';
import { type RunningServer, startServer } from './running-server.ts';

const MINUTE_MS = 60_000;

type Turn = Omit<TurnScript, 'atMs'> & { atMs?: number };

interface NewSession {
  title: string;
  turns?: Turn[];
  source?: string;
  /** A folder name inside the home. */
  workspace?: string;
  uuid?: string;
  /** Two days ago unless given, so that the session is neither running nor recent. */
  atMs?: number;
}

/** A throwaway home, the built server on it, and the page that shows it. */
export class Dashboard {
  readonly home: string;
  readonly dataDir: string;
  readonly #page: Page;
  #server?: RunningServer;
  #link?: URL;
  #clockMs = Date.now() - 48 * 60 * MINUTE_MS;

  constructor(page: Page, folder: string) {
    this.#page = page;
    this.home = join(folder, 'home');
    this.dataDir = join(folder, 'data');
    mkdirSync(this.home);
  }

  /** Writes a session as its agent would. Works before and after the server starts. */
  async addSession({ title, turns = [], source = 'claude-code', uuid = randomUUID(), ...rest }: NewSession) {
    const registration = registry.find(({ adapter }) => adapter.info.source === source);
    if (!registration) throw new Error(`No builder writes ${source}.`);
    const workspace = join(this.home, rest.workspace ?? 'shop');
    mkdirSync(workspace, { recursive: true });
    this.#clockMs += 30 * MINUTE_MS;
    let atMs = rest.atMs ?? this.#clockMs;
    const builder = await (await registration.loadBuilder()).startSession(this.home, { uuid, title, workspace, atMs });
    const turn = (script: Turn) => {
      atMs += MINUTE_MS;
      return builder.turn({ atMs, ...script });
    };
    const turnIds: string[] = [];
    for (const script of turns) turnIds.push(await turn(script));
    return { builder, workspace, turnIds, turn };
  }

  /** Starts the server and waits for its index. After `stop` it comes back on the same port. */
  async start({ demo = false } = {}): Promise<void> {
    const stores = demo ? ['--demo'] : ['--home', this.home];
    const options = [...stores, '--data-dir', this.dataDir, '--port', this.#link?.port ?? '0'];
    // On Windows a stopped server has no time to remove its temporary files, so they go with the test's folder.
    this.#server = await startServer(this.home, options, dirname(this.home));
    this.#link = this.#server.link;
    await expect.poll(async () => (await this.api('GET', '/status')).indexing, { timeout: 90_000 }).toBe(false);
  }

  async stop(): Promise<void> {
    await this.#server?.stop();
    this.#server = undefined;
  }

  /** Shows a screen, after starting the server and signing in if need be. */
  async open(path = '/'): Promise<void> {
    if (!this.#server) await this.start();
    const address = new URL(path, this.#link);
    address.searchParams.set('token', this.#link?.searchParams.get('token') ?? '');
    await this.#page.goto(String(address));
  }

  get link(): string {
    return String(this.#link);
  }

  /** Calls the API as a script would, with `path` below `/api`. */
  async api(method: string, path: string, body?: unknown) {
    const response = await fetch(new URL(`/api${path}`, this.#link), {
      method,
      headers: {
        authorization: `Bearer ${this.#link?.searchParams.get('token')}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return text ? JSON.parse(text) : undefined;
  }
}
