import type { Finding } from '../../shared/api/checkup.ts';
import type { Operation } from '../../shared/api/plans.ts';
import type { StoreSummary } from '../../shared/api/status.ts';
import { damageOfStateDb, type StateDb } from '../db/state-db.ts';
import type { Custody } from '../vault/custody.ts';
import { holdFindings, objectFindings } from '../vault/findings.ts';
import type { Vault } from '../vault/vault.ts';
import type { Health } from './history/health.ts';
import type { Indexer } from './indexing/indexer.ts';
import type { Journal } from './operations/journal.ts';
import type { Operations } from './operations/operations.ts';
import type { Protection } from './protection/protection.ts';

const PROBLEMS_SHOWN = 5;

interface CheckupParts {
  state: StateDb;
  indexer: Indexer;
  health: Health;
  vault: Vault;
  custody: Custody;
  journal: Journal;
  operations: Operations;
  protection: Protection;
}

function storeFindings(
  stores: Health,
  { id, source, root, health, sessionCount, problemCount }: StoreSummary,
): Finding[] {
  const area = 'stores';
  const name = `${source} in ${root}`;
  if (health === 'missing') return [];
  if (health === 'ok') return [{ area, level: 'ok', message: `${name}: sessions: ${sessionCount}.` }];
  const advice =
    health === 'partial'
      ? 'Part of it cannot be listed, so nothing in it is cleaned. Check its permissions, and that its disk is mounted.'
      : 'The rest is read as usual. Settings lists every problem; pin what you need before more is lost.';
  const { items } = stores.problems({ storeId: id, limit: PROBLEMS_SHOWN });
  return [
    { area, level: 'warning', message: `${name}: sessions: ${sessionCount}, problems: ${problemCount}.`, advice },
    ...items.map(({ file, line, detail }): Finding => {
      return { area, level: 'warning', message: `${file}${line ? `:${line}` : ''}: ${detail}` };
    }),
  ];
}

/** Agents that are not installed share one line. */
function emptyPlaces(stores: StoreSummary[]): Finding[] {
  const roots = new Set(stores.map(({ root }) => root));
  for (const { root, health } of stores) if (health !== 'missing') roots.delete(root);
  return roots.size > 0
    ? [{ area: 'stores', level: 'ok', message: `Nothing to read in ${[...roots].join(', ')}.` }]
    : [];
}

function operationFinding({ id, kind, state, failure, undoable }: Operation): Finding {
  const area = 'operations';
  if (state === 'running') {
    const advice = 'Start Rewindow again, which finishes it or rolls it back. It prints the cause if it cannot.';
    return { area, level: 'error', message: `${kind} ${id} has not ended.`, advice };
  }
  const advice = undoable
    ? 'Activity lists what it touched, and can undo the part that was done.'
    : 'Activity lists what it touched.';
  return { area, level: 'warning', message: `${kind} ${id} stopped partway. ${failure}`, advice };
}

/** Everything that `rewindow doctor` reports. It mends the index, and changes nothing else. */
export class Checkup {
  constructor(private readonly parts: CheckupParts) {}

  async run(): Promise<Finding[]> {
    const { state, indexer, health, vault, custody, journal, operations, protection } = this.parts;
    const rebuilt = await indexer.rebuildIfDamaged();
    const findings: Finding[] = [
      ...health.stores().flatMap((store) => storeFindings(health, store)),
      ...emptyPlaces(health.stores()),
      { area: 'index', level: 'ok', message: rebuilt ? 'It was damaged, and has been rebuilt.' : 'index.db is whole.' },
      ...protection.findings(),
    ];
    return operations.exclusively(async () => {
      const objects = await vault.check();
      const damage = damageOfStateDb(state);
      if (damage) return [...findings, { area: 'state', level: 'error', message: damage }, ...objectFindings(objects)];
      const unfinished = [...journal.inState('running'), ...journal.inState('incomplete')]
        .filter(({ undoneBy, undoes }) => !undoneBy && !(undoes && journal.row(undoes).undoneBy))
        .map(operationFinding);
      const none: Finding = { area: 'operations', level: 'ok', message: 'None is unfinished.' };
      return [
        ...findings,
        { area: 'state', level: 'ok', message: 'state.db is whole.' },
        ...custody.findings(),
        ...objectFindings(objects),
        ...holdFindings(vault, vault.holds(journal.needs()), objects),
        ...(unfinished.length > 0 ? unfinished : [none]),
      ];
    });
  }
}
