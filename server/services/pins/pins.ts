import { and, eq } from 'drizzle-orm';
import { PINNING, type PinRequest, type PinResult, type UnpinResult } from '../../../shared/api/pins.ts';
import type { Outcome, Subject } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange, Session } from '../../../shared/model.ts';
import { localTitles, pins, type TurnChange } from '../../db/state-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { Core } from '../core.ts';
import { bySession, type SessionTurns } from '../history/by-session.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';
import type { Operations } from '../operations/operations.ts';
import { AutoKeep } from './auto-keep.ts';
import { isEncrypted, isPartlyLost, splitByEncryption } from './copying.ts';
import { expiringTurns } from './expiring.ts';

function subjectOf(turns: LocatedCheckpoint[]): Subject {
  const [first] = turns;
  if (!first || turns.some(({ session }) => session.id !== first.session.id)) return {};
  const { id: sessionId, title, workspace } = first.session;
  const turn = turns.length === 1 && { checkpointId: first.row.id, turnNumber: first.row.number };
  return { sessionId, title, workspace: workspace ?? undefined, ...turn };
}

/** A pin is a copy in the vault of both sides of a turn, with a row in state.db that keeps it listed. */
export class Pins {
  constructor(
    private readonly core: Core,
    private readonly operations: Operations,
  ) {}

  pinCheckpoint(id: string, request: PinRequest): Promise<PinResult> {
    return this.operations.exclusively(async () => {
      const result = await this.pin([this.core.checkpoints.locate(id)], request);
      this.describe(id, request, { replace: true });
      return result;
    });
  }

  pinCheckpoints(request: PinRequest & { checkpointIds: string[] }): Promise<PinResult> {
    const locate = (id: string) => this.core.checkpoints.locate(id);
    return this.operations.exclusively(() => this.pin([...new Set(request.checkpointIds)].map(locate), request));
  }

  pinSession(id: string, request: PinRequest): Promise<PinResult> {
    return this.operations.exclusively(() => this.pin(this.turnsOf(id), request));
  }

  pinExpiring(request: PinRequest & { sessionIds?: string[] }): Promise<PinResult> {
    return this.operations.exclusively(() => this.pin(expiringTurns(this.core, request.sessionIds), request));
  }

  unpinCheckpoint(id: string): Promise<UnpinResult> {
    return this.operations.exclusively(() => this.unpin([this.core.checkpoints.locate(id)]));
  }

  unpinSession(id: string): Promise<UnpinResult> {
    return this.operations.exclusively(() => this.unpin(this.turnsOf(id)));
  }

  setTitle(sessionId: string, title: string): Session {
    const { state, sessions, indexer } = this.core;
    sessions.row(sessionId);
    if (title === '') state.delete(localTitles).where(eq(localTitles.sessionId, sessionId)).run();
    else {
      const replacing = { target: localTitles.sessionId, set: { title } };
      state.insert(localTitles).values({ sessionId, title }).onConflictDoUpdate(replacing).run();
    }
    indexer.applyUserData([sessionId]);
    return sessions.get(sessionId);
  }

  /** Starts what runs by itself while a server is up. Returns the function that stops it. */
  startAutomation(): () => void {
    return new AutoKeep(this.core, this.operations).start();
  }

  private turnsOf(sessionId: string): LocatedCheckpoint[] {
    const session = this.core.sessions.row(sessionId);
    return this.core.checkpoints.rowsOf(sessionId).map((row) => ({ row, session }));
  }

  private async pin(asked: LocatedCheckpoint[], request: PinRequest): Promise<PinResult> {
    const turns = await this.withoutRefused(asked, request);
    const files = await this.copy(bySession(turns));
    const changed = turns.flatMap((turn) => {
      const change = this.pinning(turn, request);
      return change.pin || change.flag ? { turn, change } : [];
    });
    const outcome = await this.log('pin', changed);
    this.core.state.transaction(() => {
      for (const { row } of turns) this.describe(row.id, request, { replace: false });
    });
    const logged = outcome ? this.operations.journal.row(outcome.operationId).turns : [];
    return {
      pinnedCount: turns.length,
      lostFileCount: files.filter(isPartlyLost).length,
      decryptedFileCount: files.filter(isEncrypted).length,
      skippedCount: asked.length - turns.length,
      flagFailed: changed.some(({ change }) => change.flag) && !logged.some((change) => change.flag),
      outcome,
    };
  }

  private async withoutRefused(turns: LocatedCheckpoint[], { encrypted = 'copy' }: PinRequest) {
    if (encrypted === 'copy') return turns;
    const { plain, encryptedFileCount } = await splitByEncryption(this.core, turns);
    if (encrypted === 'ask' && encryptedFileCount > 0) {
      throw new RewindowError(
        'confirmation_needed',
        `The agent keeps ${encryptedFileCount} of these files encrypted, and a pin would hold them in the clear.`,
      );
    }
    return plain;
  }

  private async copy(sessions: SessionTurns[]): Promise<FileChange[]> {
    const { resolver, events } = this.core;
    const files: FileChange[][] = [];
    for (const [done, { session, rows }] of sessions.entries()) {
      events.emit({ topic: 'progress', planId: PINNING, progress: { done, total: sessions.length } });
      files.push((await resolver.saveTurns(session, rows)).flat());
    }
    return files.flat();
  }

  private pinning(turn: LocatedCheckpoint, { name = '', note = '' }: PinRequest): TurnChange {
    const { turnChanges } = this.operations;
    const change = turnChanges.of(turn);
    const { cleaned, paths } = scannedTurnOf(turn.row);
    const takesFlag = change.record && !cleaned && paths.length > 0 && turn.row.storeStatus !== 'open';
    const to = { name, note, createdAtMs: this.core.now() };
    return {
      ...change,
      pin: turnChanges.pinOf(turn.row.id) ? undefined : { from: null, to },
      flag: takesFlag && !turn.row.storePinned ? { from: false, to: true } : undefined,
    };
  }

  private async unpin(turns: LocatedCheckpoint[]): Promise<UnpinResult> {
    const { turnChanges } = this.operations;
    const changed = turns.flatMap((turn) => {
      const from = turnChanges.pinOf(turn.row.id);
      const pin = from ? { from, to: null } : undefined;
      const flag = turn.row.storePinned ? { from: true, to: false } : undefined;
      return pin || flag ? { turn, change: { ...turnChanges.of(turn), pin, flag } } : [];
    });
    return { outcome: await this.log('unpin', changed) };
  }

  private async log(
    kind: 'pin' | 'unpin',
    changed: { turn: LocatedCheckpoint; change: TurnChange }[],
  ): Promise<Outcome | null> {
    if (changed.length === 0) return null;
    const heading = { kind, subject: subjectOf(changed.map(({ turn }) => turn)) };
    const changes = changed.map(({ change }) => change);
    return this.operations.changeTurns(heading, changes).catch((error) => {
      // Only the agent's flag was left to set, and the copy does not depend on it.
      if (kind === 'pin' && changes.every((change) => !change.pin)) return null;
      throw error;
    });
  }

  private describe(checkpointId: string, request: PinRequest, { replace }: { replace: boolean }): void {
    for (const key of ['name', 'note'] as const) {
      if (request[key] === undefined) continue;
      const wanted = and(eq(pins.checkpointId, checkpointId), replace ? undefined : eq(pins[key], ''));
      this.core.state
        .update(pins)
        .set({ [key]: request[key] })
        .where(wanted)
        .run();
    }
    if (replace) this.core.events.emit({ topic: 'operations' });
  }
}
