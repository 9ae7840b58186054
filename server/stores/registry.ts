import { withKeptSessions } from '../protection/kept-sessions.ts';
import type { StoreBuilder } from './builder.ts';
import { claudeCode } from './claude-code/adapter.ts';
import { cline } from './cline/adapter.ts';
import { codex } from './codex/adapter.ts';
import { dshDock } from './dsh-dock/adapter.ts';
import { dshLog } from './dsh-log/adapter.ts';
import { dshRewind } from './dsh-rewind/adapter.ts';
import { dshSnapshots } from './dsh-snapshots/adapter.ts';
import { geminiCli } from './gemini-cli/adapter.ts';
import { kilo } from './kilo/adapter.ts';
import { openCode } from './opencode/adapter.ts';
import { qwenCode } from './qwen-code/adapter.ts';
import type { StoreAdapter } from './store-adapter.ts';

interface Registration {
  adapter: StoreAdapter;
  /** Only the demo and the tests write stores, so builders load on demand. */
  loadBuilder(): Promise<StoreBuilder>;
}

export const registry: Registration[] = [
  { adapter: claudeCode, loadBuilder: async () => (await import('./claude-code/builder.ts')).claudeCodeBuilder },
  { adapter: dshDock, loadBuilder: async () => (await import('./dsh-dock/builder.ts')).dshDockBuilder },
  { adapter: dshRewind, loadBuilder: async () => (await import('./dsh-rewind/builder.ts')).dshRewindBuilder },
  { adapter: dshSnapshots, loadBuilder: async () => (await import('./dsh-snapshots/builder.ts')).dshSnapshotsBuilder },
  { adapter: openCode, loadBuilder: async () => (await import('./opencode/builder.ts')).openCodeBuilder },
  { adapter: geminiCli, loadBuilder: async () => (await import('./gemini-cli/builder.ts')).geminiCliBuilder },
  { adapter: cline, loadBuilder: async () => (await import('./cline/builder.ts')).clineBuilder },
  { adapter: kilo, loadBuilder: async () => (await import('./kilo/builder.ts')).kiloBuilder },
  { adapter: codex, loadBuilder: async () => (await import('./codex/builder.ts')).codexBuilder },
  { adapter: qwenCode, loadBuilder: async () => (await import('./qwen-code/builder.ts')).qwenCodeBuilder },
  { adapter: dshLog, loadBuilder: async () => (await import('./dsh-log/builder.ts')).dshLogBuilder },
];

export const adapters: StoreAdapter[] = registry.map(({ adapter }) => withKeptSessions(adapter));

export function adapterFor(source: string): StoreAdapter {
  const adapter = adapters.find(({ info }) => info.source === source);
  if (!adapter) throw new Error(`No adapter reads ${source}.`);
  return adapter;
}
