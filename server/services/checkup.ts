import { eq } from 'drizzle-orm';
import type { Finding } from '../../shared/api/checkup.ts';
import type { Operation } from '../../shared/api/plans.ts';
import type { StoreSummary } from '../../shared/api/status.ts';
import { damageOfStateDb } from '../db/state-db.ts';
import { journal, pins, savedTurns } from '../db/state-schema.ts';
import { contentIdsOf } from '../domain/sides.ts';
import { vaultFindings } from '../domain/vault-finding.ts';
import type { Core } from './core.ts';
import type { Operations } from './operations/operations.ts';
import { listProblems, storeSummaries } from './status.ts';

const PROBLEMS_SHOWN = 5;

function storeFindings(core: Core, { id, source, root, health, sessionCount, problemCount }: StoreSummary): Finding[] {
  const area = 'stores';
  const name = `${source} in ${root}`;
  if (health === 'missing') return [{ area, level: 'ok', message: `${name}: nothing there.` }];
  if (health === 'ok') return [{ area, level: 'ok', message: `${name}: sessions: ${sessionCount}.` }];
  const advice =
    health === 'partial'
      ? 'Part of it cannot be listed, so nothing in it is cleaned. Check its permissions, and that its disk is mounted.'
      : 'The rest is read as usual. Settings lists every problem; pin what you need before more is lost.';
  const { items } = listProblems(core, { storeId: id, limit: PROBLEMS_SHOWN });
  return [
    { area, level: 'warning', message: `${name}: sessions: ${sessionCount}, problems: ${problemCount}.`, advice },
    ...items.map(({ file, line, detail }): Finding => {
      return { area, level: 'warning', message: `${file}${line ? `:${line}` : ''}: ${detail}` };
    }),
  ];
}

/** What depends on objects that the vault does not have whole. */
function lostCopies({ state }: Core, whole: Set<string>): Finding[] {
  const lacks = (contentIds: string[]) => contentIds.some((contentId) => !whole.has(contentId));
  const pinned = state
    .select({ id: pins.checkpointId, session: savedTurns.session, files: savedTurns.files })
    .from(pins)
    .innerJoin(savedTurns, eq(savedTurns.checkpointId, pins.checkpointId))
    .all();
  const batches = state.select({ id: journal.operationId, contentIds: journal.contentIds }).from(journal).all();
  return [
    ...pinned
      .filter(({ files }) => lacks(contentIdsOf(files)))
      .map(({ id, session }) => ({
        message: `A pin of "${session.title}" has lost some of its copies.`,
        advice: `While the agent still has the checkpoint, "rewindow pin ${id}" copies it again.`,
      })),
    ...[...new Set(batches.flatMap(({ id, contentIds }) => (lacks(contentIds) ? id : [])))].map((id) => ({
      message: `Operation ${id} has lost some of its copies, so undoing it may fail.`,
      advice: 'Put the vault back from a backup of the data folder.',
    })),
  ].map((finding) => ({ area: 'vault', level: 'error', ...finding }));
}

function operationFinding({ id, kind, state, failure, undoable }: Operation): Finding {
  const area = 'operations';
  if (state === 'running') {
    const advice = 'Start Rewindow again, which finishes it or rolls it back. It prints the cause if it cannot.';
    return { area, level: 'error', message: `${kind} ${id} has not ended.`, advice };
  }
  const advice = undoable ? 'Remove that cause, then choose Undo in Activity.' : 'Activity lists what it touched.';
  return { area, level: 'warning', message: `${kind} ${id} stopped partway. ${failure}`, advice };
}

/** Everything that `rewindow doctor` reports. It mends the index, and changes nothing else. */
export async function checkUp(core: Core, operations: Operations): Promise<Finding[]> {
  const rebuilt = await core.indexer.rebuildIfDamaged();
  const findings: Finding[] = [
    ...storeSummaries(core).flatMap((store) => storeFindings(core, store)),
    { area: 'index', level: 'ok', message: rebuilt ? 'It was damaged, and has been rebuilt.' : 'index.db is whole.' },
  ];
  return operations.exclusively(async () => {
    const vault = await core.pool.tasks('operations').checkVault(core.vaultDir);
    const damage = damageOfStateDb(core.state);
    if (damage) return [...findings, { area: 'state', level: 'error', message: damage }, ...vaultFindings(vault)];
    const unfinished = [...operations.journal.inState('running'), ...operations.journal.inState('incomplete')]
      .filter(({ undoneBy, undoes }) => !undoneBy && !(undoes && operations.journal.row(undoes).undoneBy))
      .map(operationFinding);
    const none: Finding = { area: 'operations', level: 'ok', message: 'None is unfinished.' };
    return [
      ...findings,
      { area: 'state', level: 'ok', message: 'state.db is whole.' },
      ...vaultFindings(vault),
      ...lostCopies(core, new Set(vault.whole)),
      ...(unfinished.length > 0 ? unfinished : [none]),
    ];
  });
}
