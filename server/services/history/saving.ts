import type { FileChange, Side } from '../../../shared/model.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { contentIdsOf } from '../../domain/sides.ts';
import { allFilesOf, type ResolvedTurn, recordedWorkspaceOf } from '../../domain/turn.ts';
import type { VaultPlace } from '../../vault/objects.ts';
import type { SavedHeading, SavedTurn } from '../../vault/saved-turn.ts';
import type { Contents } from './contents.ts';

const WITHHELD: Side = { state: 'unknown', reason: 'sensitive' };

export const isEncrypted = ({ before, after }: Pick<FileChange, 'before' | 'after'>): boolean =>
  [before, after].some((side) => side.state === 'present' && side.encrypted);

function headingOf({ session, number, endedAtMs, scan }: ResolvedTurn, paths: string[]): SavedHeading {
  const { source, store, root, nativeId, createdAtMs, updatedAtMs, lastNumber } = session;
  const workspace = recordedWorkspaceOf(session);
  const turn = scannedTurnOf(scan);
  return {
    source,
    root: store?.knownAs ?? root,
    session: { nativeId, title: session.agentTitle ?? session.title, workspace, createdAtMs, updatedAtMs, lastNumber },
    turn: { ...turn, number, endedAtMs, paths: [...new Set([...turn.paths, ...paths])] },
  };
}

/**
 * Puts both sides of the wanted files in the vault, and gives the records that `Vault.save` takes.
 * A turn that its store no longer has is left out: its copy is all that there is.
 */
export async function copyTurns(
  contents: Contents,
  place: VaultPlace,
  turns: ResolvedTurn[],
  { wants = () => true, withholds }: Partial<Record<'wants' | 'withholds', (file: FileChange) => boolean>> = {},
): Promise<SavedTurn[]> {
  const inStore = turns.filter((turn) => turn.inStore);
  const lost = await contents.copyToVault(
    place,
    contentIdsOf(inStore.flatMap(allFilesOf).filter((file) => wants(file) && !withholds?.(file))),
    inStore,
  );
  const asCopied = (side: Side): Side =>
    side.state === 'present' && lost.has(side.contentId) ? { state: 'unknown', reason: 'changed-since' } : side;
  return inStore.map((turn) => {
    const files = allFilesOf(turn)
      .filter(wants)
      .map((file) => ({
        ...file,
        path: file.recordedPath ?? file.path,
        before: withholds?.(file) ? WITHHELD : asCopied(file.before),
        after: withholds?.(file) ? WITHHELD : asCopied(file.after),
      }));
    const heading = headingOf(
      turn,
      files.map(({ path }) => path),
    );
    const changes = { files, gaps: turn.gaps };
    return { checkpointId: turn.id, sessionId: turn.sessionId, digest: turn.scan.digest, heading, changes };
  });
}
