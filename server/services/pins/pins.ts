import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import {
  type ExpiringSession,
  KeepRules,
  PINNING,
  type Pin,
  type PinQuery,
  type PinRequest,
  type PinResult,
  type UnpinResult,
} from '../../../shared/api/pins.ts';
import type { Outcome, Subject } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { TurnChange } from '../../db/state-schema.ts';
import { allFilesOf, bySession, type ResolvedTurn, type Turn } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Vault } from '../../vault/vault.ts';
import { slicesOf } from '../breathing.ts';
import type { Events } from '../events.ts';
import type { Conversations } from '../history/conversations.ts';
import type { History } from '../history/history.ts';
import { copyTurns, isEncrypted } from '../history/saving.ts';
import { listedCheckpointOf } from '../history/views.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { Journal } from '../operations/journal.ts';
import type { Operations } from '../operations/operations.ts';
import { changeOf } from '../operations/turn-changes.ts';
import type { Protection } from '../protection/protection.ts';
import type { Setting, Settings } from '../settings.ts';

export const KEEP_RULES: Setting<KeepRules> = { key: 'keep-rules', schema: KeepRules, fallback: { workspaces: [] } };

const COPIED_AT_ONCE = 300;

interface PinsParts {
  history: History;
  conversations: Conversations;
  vault: Vault;
  operations: Operations;
  journal: Journal;
  indexer: Indexer;
  protection: Protection;
  settings: Settings;
  events: Events;
  now(): number;
}

type Changed = { turn: Turn; change: TurnChange }[];

const isPartlyLost = ({ before, after }: Pick<FileChange, 'before' | 'after'>): boolean =>
  before.state === 'unknown' || after.state === 'unknown';

function subjectOf(turns: Turn[]): Subject {
  const [first] = turns;
  if (!first || turns.some(({ sessionId }) => sessionId !== first.sessionId)) return {};
  const { id: sessionId, title, workspace } = first.session;
  const turn = turns.length === 1 && { checkpointId: first.id, turnNumber: first.number };
  return { sessionId, title, workspace: workspace ?? undefined, ...turn };
}

/** A pin holds a copy of both sides of a turn in the vault, and keeps the turn listed. */
export class Pins {
  /** Turns that a rule would pin but for their encryption, as they were scanned then. */
  private readonly passedOver = new Set<number>();
  private readonly askedForConversation = new Set<string>();

  constructor(private readonly parts: PinsParts) {}

  list(query: PinQuery): Page<Pin> {
    const { history, conversations, vault } = this.parts;
    const page = history.turns.list({ ...query, pinned: true, withInherited: true, order: 'session' });
    const items = page.items.map((turn) => {
      const { name = '', note = '' } = vault.pinOf(turn.id) ?? {};
      const lostFileCount = this.copiedFiles(turn).filter(isPartlyLost).length;
      return {
        ...listedCheckpointOf(turn),
        name,
        note,
        lostFileCount,
        onlyCopy: turn.pinned && (!turn.inStore || turn.cleaned),
        lacksConversation: turn.pinned && !turn.inStore && conversations.isUnkept(turn),
      };
    });
    return { ...page, items };
  }

  listExpiring(query: PageQuery): Page<ExpiringSession> {
    return this.parts.history.turns.expiringSessions(this.parts.now(), query);
  }

  pinCheckpoint(id: string, request: PinRequest): Promise<PinResult> {
    return this.pinAll(() => [this.parts.history.turns.get(id)], request, { rewords: true });
  }

  pinCheckpoints(request: PinRequest & { checkpointIds: string[] }): Promise<PinResult> {
    return this.pinAll(
      () => [...new Set(request.checkpointIds)].map((id) => this.parts.history.turns.get(id)),
      request,
    );
  }

  pinSession(id: string, request: PinRequest): Promise<PinResult> {
    return this.pinAll(() => this.turnsOf(id), request);
  }

  pinExpiring(request: PinRequest & { sessionIds?: string[] }): Promise<PinResult> {
    const { history, now } = this.parts;
    return this.pinAll(async () => {
      const resolved = await history.resolver.cached(history.turns.expiring(now(), request.sessionIds));
      return resolved.filter((turn) => turn.files.size > 0);
    }, request);
  }

  unpinCheckpoint(id: string): Promise<UnpinResult> {
    return this.parts.operations.exclusively(() => this.unpin([this.parts.history.turns.get(id)]));
  }

  unpinSession(id: string): Promise<UnpinResult> {
    return this.parts.operations.exclusively(() => this.unpin(this.turnsOf(id)));
  }

  /**
   * Pins the turns of kept workspaces that no hook has recorded, and copies again any pinned turn that its agent has added to.
   * It writes only to the data folder: no agent's flag, and nothing that an agent had encrypted.
   */
  async followRules(): Promise<void> {
    const { history, vault, settings, operations, protection } = this.parts;
    const declined = vault.unpinnedIds();
    const chosen = settings.get(KEEP_RULES).workspaces;
    const guarded = protection.workspaces().flatMap(({ path, protected: isOn }) => (isOn ? path : []));
    const isHooks = ({ pinned, session }: Turn): boolean =>
      !pinned && adapterFor(session.source).hooks !== undefined && !chosen.includes(session.workspace ?? '');
    const due = history.turns
      .uncopied([...chosen, ...guarded])
      .filter((turn) => !declined.has(turn.id) && !this.passedOver.has(turn.scan.digest) && !isHooks(turn));
    // A session at a time, so that the user's own operations get their turn.
    for (const [session, turns] of bySession(due)) {
      await operations.exclusively(async () => {
        const unpinned = vault.unpinnedIds();
        const current = turns.flatMap(({ id }) => (unpinned.has(id) ? [] : (history.turns.find(id) ?? [])));
        const copied = await this.copy(
          current,
          { encrypted: 'skip' },
          { omitSecrets: !chosen.includes(session.workspace ?? '') && current.every((turn) => !turn.pinned) },
        );
        const ids = new Set(copied.map(({ id }) => id));
        for (const { id, scan } of current) if (!ids.has(id)) this.passedOver.add(scan.digest);
        const changed = copied.map((turn) => ({ turn, change: { ...this.pinning(turn, {}), flag: undefined } }));
        await this.log('pin', changed, true);
      });
    }
    await this.keepConversations();
  }

  /** Gives a pin that has no conversation the one that its store still has. */
  private async keepConversations(): Promise<void> {
    const { history, conversations, vault, operations } = this.parts;
    for (const sessionId of vault.sessionsLackingPassages().filter((id) => !this.askedForConversation.has(id))) {
      this.askedForConversation.add(sessionId);
      await operations.exclusively(() =>
        conversations.keep(
          history.turns.of({ id: sessionId }).filter((turn) => turn.pinned && conversations.isUnkept(turn)),
        ),
      );
    }
  }

  private turnsOf(sessionId: string): Turn[] {
    const { sessions, turns } = this.parts.history;
    return turns.of(sessions.get(sessionId));
  }

  private copiedFiles({ id, pinned }: Turn): Pick<FileChange, 'before' | 'after'>[] {
    return (pinned && this.parts.vault.copiesOf(id).find(({ isPin }) => isPin)?.changes.files) || [];
  }

  /** A name or note goes to the pins that have none, and with `rewords` to all. */
  private pinAll(
    select: () => Turn[] | Promise<Turn[]>,
    request: PinRequest,
    { rewords = false } = {},
  ): Promise<PinResult> {
    const { operations, journal, vault, events } = this.parts;
    return operations.exclusively(async () => {
      const asked = await select();
      const turns = await this.copy(asked, request);
      const changed = turns.map((turn) => ({ turn, change: this.pinning(turn, request) }));
      const outcome = await this.log('pin', changed);
      for (const { id, sessionId } of turns.filter((turn) => turn.pinned)) {
        const pin = vault.pinOf(id);
        const worded = (key: 'name' | 'note') =>
          (rewords || !pin?.[key] ? request[key] : undefined) ?? pin?.[key] ?? '';
        const [name, note] = [worded('name'), worded('note')];
        if (pin && (name !== pin.name || note !== pin.note)) vault.setPin(id, sessionId, { ...pin, name, note });
      }
      events.emit({ topic: 'operations' });
      const logged = outcome ? journal.row(outcome.operationId).turns : [];
      const files = turns.flatMap(allFilesOf);
      return {
        pinnedCount: turns.length,
        lostFileCount: files.filter(isPartlyLost).length,
        decryptedFileCount: files.filter(isEncrypted).length,
        skippedCount: asked.length - turns.length,
        flagFailed: changed.some(({ change }) => change.flag) && !logged.some((change) => change.flag),
        outcome,
      };
    });
  }

  /** Returns those that the vault now has. */
  private async copy(asked: Turn[], { encrypted }: PinRequest, { omitSecrets = false } = {}): Promise<ResolvedTurn[]> {
    const { history, conversations, vault, indexer, events } = this.parts;
    const resolved = await history.resolver.read(asked);
    // A pin that already holds such content was the user's choice.
    const isSecret = (turn: ResolvedTurn) =>
      allFilesOf(turn).some(isEncrypted) && !this.copiedFiles(turn).some(isEncrypted);
    const secret = new Set(encrypted === 'copy' ? [] : resolved.filter(isSecret));
    if (secret.size > 0 && encrypted !== 'skip') {
      const count = [...secret].flatMap(allFilesOf).filter(isEncrypted).length;
      throw new RewindowError(
        'confirmation_needed',
        `The agent keeps ${count} of these files encrypted, and a pin would hold them in the clear. ` +
          'Say "encrypted": "copy" to go ahead, or "skip" to leave those turns out.',
      );
    }
    const turns = resolved.filter((turn) => !secret.has(turn));
    const options = omitSecrets ? { withholds: (file: FileChange) => file.sensitive } : {};
    let done = 0;
    for (const [, own] of bySession(turns)) {
      for (const slice of slicesOf(own, COPIED_AT_ONCE)) {
        events.emit({ topic: 'progress', planId: PINNING, progress: { done, total: turns.length } });
        vault.save(await copyTurns(history.contents, { ...vault.place, form: 'clear' }, slice, options));
        done += slice.length;
      }
      await conversations.keep(own);
    }
    const renewed = bySession(turns.filter((turn) => turn.pinned)).map(([session]) => session.id);
    if (renewed.length > 0) indexer.applyUserData(renewed);
    return turns;
  }

  private pinning(turn: Turn, { name = '', note = '' }: PinRequest): TurnChange {
    const change = changeOf(turn);
    const takesFlag = change.record && !turn.cleaned && turn.namedPaths.length > 0 && !turn.open;
    return {
      ...change,
      pin: turn.pinned ? undefined : { from: null, to: { name, note, createdAtMs: this.parts.now() } },
      flag: takesFlag && !turn.flagged ? { from: false, to: true } : undefined,
    };
  }

  private async unpin(turns: Turn[]): Promise<UnpinResult> {
    const changed = turns.map((turn) => {
      const from = this.parts.vault.pinOf(turn.id);
      const flag = turn.flagged ? { from: true, to: false } : undefined;
      return { turn, change: { ...changeOf(turn), pin: from ? { from, to: null } : undefined, flag } };
    });
    return { outcome: await this.log('unpin', changed) };
  }

  private async log(kind: 'pin' | 'unpin', asked: Changed, automatic = false): Promise<Outcome | null> {
    const changed = asked.filter(({ change }) => change.pin || change.flag);
    if (changed.length === 0) return null;
    const heading = { kind, subject: subjectOf(changed.map(({ turn }) => turn)), automatic };
    const changes = changed.map(({ change }) => change);
    return this.parts.operations.changeTurns(heading, changes).catch((error) => {
      // Only the agent's flag was left to set, and the copy does not depend on it.
      if (kind === 'pin' && changes.every((change) => !change.pin)) return null;
      throw error;
    });
  }
}
