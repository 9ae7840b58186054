import * as retentionApi from '../../../shared/api/retention.ts';
import * as api from '../../../shared/api/storage.ts';
import type { Services } from '../../compose.ts';
import type { Router } from '../router.ts';

export function storageRoutes(router: Router, { usage, retention, agentSettings, upkeep }: Services): void {
  router.json(api.getStorage, () => usage.summary());
  router.json(api.putStorageSettings, ({ body }) => usage.saveSettings(body));
  router.json(api.getBreakdown, ({ query }) => usage.breakdown(query));
  router.json(api.getStoredCopy, ({ query }) => usage.storedCopy(query));
  router.json(api.listSessionUsage, ({ query }) => usage.sessions(query));
  router.json(api.getReclaimable, ({ query }) => usage.reclaimable(query));
  router.json(api.listStorageHistory, ({ query }) => usage.growth(query));
  router.json(api.listAgentSettings, async () => ({ items: await agentSettings.list(), nextCursor: null }));
  router.json(retentionApi.getRetention, () => retention.policy());
  router.json(retentionApi.putRetention, ({ body }) => {
    upkeep.rulesChanged();
    return retention.save(body);
  });
  router.json(retentionApi.previewRetention, ({ query, body }) => retention.preview(query, body.policy, body.measure));
  router.json(retentionApi.previewSessionRetention, ({ params, query, body }) =>
    retention.previewSession(params.id, query, body.policy),
  );
}
