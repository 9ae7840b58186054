import type { StoreSettings } from '../../../shared/api/storage.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { Planner } from '../operations/draft.ts';
import { foundStoreIds } from './cleanup.ts';

export async function agentSettingsOf(core: Core): Promise<StoreSettings[]> {
  const found = foundStoreIds(core);
  const editable = [...core.roots.all()].filter(
    ([id, { source }]) => found.includes(id) && adapterFor(source).settings,
  );
  const items: StoreSettings[] = [];
  for (const [storeId, store] of editable) {
    const place = { storeId, source: store.source, root: store.root };
    try {
      items.push({ ...place, settings: await core.pool.tasks('storage').readAgentSettings(store), failure: null });
    } catch (error) {
      if (!(error instanceof RewindowError)) throw error;
      items.push({ ...place, settings: [], failure: error.message });
    }
  }
  return items;
}

export function agentSettingsPlanner(core: Core): Planner<'agent-settings'> {
  return async ({ storeId, values }) => {
    const store = core.roots.all().get(storeId);
    if (!store || !foundStoreIds(core).includes(storeId))
      throw new RewindowError('not_found', 'There is no such store.');
    const tasks = core.pool.tasks('storage');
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
    return {
      subject: { title: adapterFor(store.source).info.label },
      work: { type: 'edit', rewrites, recheck },
      preview: { cleanup: { settings } },
    };
  };
}
