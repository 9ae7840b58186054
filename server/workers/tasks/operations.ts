import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import type { DiskChange, FileSwap } from '../../files/disk-change.ts';
import { type FilePlace, hasContent, readFileState } from '../../files/file-state.ts';
import { freedBytesCounter } from '../../files/freed-bytes.ts';
import { entryAt, realPathOf } from '../../files/obstacle.ts';
import { slotOf } from '../../files/trash.ts';
import type { RecordChange, RemovalPlan, RemovalRequest, Rewrite, StoreStep } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';
import { readObject, type VaultPlace, writeObject } from '../../vault/objects.ts';

export { arranged, foldersToMake } from '../../files/arrange.ts';
export { checkBranch } from '../../files/branch.ts';
export { checkPutBack, performChanges, revertChanges } from '../../files/disk-change.ts';
export { readFileStates } from '../../files/file-state.ts';
export { progressOf } from '../../files/interrupted.ts';
export { isInTrash, measureTrash, purgeFromTrash } from '../../files/trash.ts';
export { checkWorktree } from '../../files/worktree.ts';

function isWritable(path: string): boolean {
  try {
    accessSync(dirname(path), constants.W_OK);
    if (entryAt(path)?.isDirectory()) accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The adapter's plan, or none of it where the store cannot be written to. */
export async function planRemoval(store: Store, request: RemovalRequest): Promise<RemovalPlan> {
  const plan = (await adapterFor(store.source).clean?.planRemoval(store, request)) ?? { groups: [], kept: [] };
  const stuck = plan.groups
    .flatMap((group) => group.steps)
    .find(({ type, path }) => type !== 'copy' && entryAt(path) && !isWritable(path));
  if (!stuck) return plan;
  const owners = [...new Set(plan.groups.map((group) => group.sessionId))];
  const kept = owners.map((sessionId) => ({ sessionId, reason: 'read-only' as const, path: stuck.path }));
  return { groups: [], kept: [...plan.kept, ...kept] };
}

/** Where one file holds the records of several sessions, each of them carries the same rewrite of it. */
function repeatFinder(): (step: StoreStep) => boolean {
  const rewritten = new Set<string>();
  return ({ type, path }) => type === 'rewrite' && rewritten.size === rewritten.add(path).size;
}

/** What each step takes from its store. A rewrite can add a little. */
export function measureSteps(steps: StoreStep[], trashDir?: string): number[] {
  const freedBy = freedBytesCounter(trashDir);
  const isRepeat = repeatFinder();
  return steps.map((step) => {
    if (isRepeat(step)) return 0;
    if (step.type === 'rewrite') return (entryAt(step.path)?.size ?? 0) - Buffer.byteLength(step.text);
    return step.type === 'trash' ? freedBy(step.path) : 0;
  });
}

/** An agent's settings file is often a link into a dotfiles repository, and should stay one. */
export function resolveLinks(paths: string[]): FilePlace[] {
  return paths.map((path) => ({ path: realPathOf(path), within: null }));
}

/** Puts the old and the new text in the vault. */
function prepareRewrite(rewrite: Rewrite, vault: VaultPlace): FileSwap {
  const place = { path: realPathOf(rewrite.path), within: null };
  const from = readFileState(place, vault);
  if (from === 'other') throw new RewindowError('conflict', `${rewrite.path} is not a file.`);
  const to = rewrite.removes
    ? null
    : { contentId: writeObject(vault, Buffer.from(rewrite.text)), mode: from?.mode ?? null };
  return { type: 'file', ...place, from, to };
}

export const prepareRewrites = (rewrites: Rewrite[], vault: VaultPlace): FileSwap[] =>
  rewrites.map((rewrite) => prepareRewrite(rewrite, vault));

/** A record's time says when the agent last worked there, which holds off a cleanup. Our own change is not that. */
function prepareKeepingTime(rewrite: Rewrite, vault: VaultPlace): FileSwap {
  const swap = prepareRewrite(rewrite, vault);
  return { ...swap, to: swap.to && { ...swap.to, mtimeMs: swap.from?.mtimeMs } };
}

export async function prepareRecords(store: Store, changes: RecordChange[], nowMs: number, vault: VaultPlace) {
  const rewrites = (await adapterFor(store.source).records?.plan(store, changes, nowMs)) ?? [];
  return rewrites.map((rewrite) => prepareKeepingTime(rewrite, vault));
}

export interface RemovalPlace {
  operationId: string;
  /** How many of its steps came before these. */
  position: number;
  deleteNow: boolean;
  vault: VaultPlace;
}

export function prepareRemoval(steps: StoreStep[], place: RemovalPlace): DiskChange[] {
  const isRepeat = repeatFinder();
  return steps.flatMap((step, offset): DiskChange | [] => {
    const { type, path } = step;
    if (isRepeat(step)) return [];
    if (type === 'rewrite') {
      const swap = prepareKeepingTime(step, place.vault);
      return hasContent(swap.from, swap.to) ? [] : swap;
    }
    if (place.deleteNow) return type === 'trash' ? { type: 'purge', path } : [];
    const slot = slotOf(place.operationId, place.position + offset, path);
    return { type, path, slot, parentMtimeMs: entryAt(dirname(path))?.mtimeMs ?? 0 };
  });
}

async function merged(store: Store, swap: FileSwap, nowMs: number, vault: VaultPlace): Promise<FileSwap> {
  const found = readFileState(swap, vault);
  if (found === 'other' || hasContent(found, swap.from)) return swap;
  const [original, written, current] = [swap.from, swap.to, found].map((state) => {
    const bytes = state && readObject(vault, state.contentId);
    return bytes && new TextDecoder().decode(bytes);
  });
  if (!found || !original || !written || !current) return swap;
  const text = await adapterFor(store.source).clean?.mergeUndo?.(
    store,
    { path: swap.path, original, written, current },
    nowMs,
  );
  if (!text || hasContent(found, swap.to)) return swap;
  return { ...swap, from: { contentId: writeObject(vault, Buffer.from(text)), mode: found.mode }, to: found };
}

/** The same changes, but reverting them keeps what the agent has since added to a file that they rewrote. */
export async function keepingLaterWrites(store: Store, changes: DiskChange[], nowMs: number, vault: VaultPlace) {
  if (!adapterFor(store.source).clean?.mergeUndo) return changes;
  return Promise.all(changes.map((change) => (change.type === 'file' ? merged(store, change, nowMs, vault) : change)));
}
