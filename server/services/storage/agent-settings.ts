import type { StoreSettings } from '../../../shared/api/storage.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { Draft, DraftedRequests } from '../operations/draft.ts';

/** The agents' own settings that decide how long they keep checkpoints. */
export class AgentSettings {
  constructor(
    private readonly roots: StoreRoots,
    private readonly indexer: Indexer,
    private readonly pool: WorkerPool,
  ) {}

  async list(): Promise<StoreSettings[]> {
    const found = this.indexer.foundStoreIds();
    const editable = [...this.roots.all()].filter(
      ([id, { source }]) => found.includes(id) && adapterFor(source).settings,
    );
    const items: StoreSettings[] = [];
    for (const [storeId, store] of editable) {
      const place = { storeId, source: store.source, root: store.root };
      try {
        items.push({ ...place, settings: await this.pool.tasks('storage').readAgentSettings(store), failure: null });
      } catch (error) {
        if (!(error instanceof RewindowError)) throw error;
        items.push({ ...place, settings: [], failure: error.message });
      }
    }
    return items;
  }

  async plan({ storeId, values }: DraftedRequests['agent-settings']): Promise<Draft> {
    const store = this.roots.all().get(storeId);
    if (!store || !this.indexer.health.get(storeId)?.found)
      throw new RewindowError('not_found', 'There is no such store.');
    const tasks = this.pool.tasks('storage');
    const rewrites = await tasks.planAgentSettings(store, values);
    const settings = (await tasks.readAgentSettings(store)).flatMap((setting) => {
      const newValue = values[setting.key];
      return newValue === undefined ? [] : { ...setting, newValue };
    });
    /** The new text holds every other key as it was, so it must not replace a file that was edited meanwhile. */
    async function recheck(): Promise<void> {
      const current = store && (await tasks.planAgentSettings(store, values));
      if (JSON.stringify(current) !== JSON.stringify(rewrites)) {
        throw new RewindowError('plan_stale', "The agent's settings have changed since the preview.");
      }
    }
    const changes = settings.map(({ key, label, deletesWhenOn, value, newValue }) => ({
      key,
      label,
      deletesWhenOn,
      from: value,
      to: newValue,
    }));
    return {
      subject: { title: adapterFor(store.source).info.label, storeId, settings: changes },
      work: { type: 'edit', rewrites, recheck },
      preview: { cleanup: { settings } },
    };
  }
}
