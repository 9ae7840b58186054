import { RewindowError } from '../../../shared/errors.ts';
import type { AgentSetting } from '../../../shared/model.ts';
import type { Rewrite, SettingsEditor } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';

export { measureFolder } from '../measuring/folder-usage.ts';
export { measureSessionFiles } from '../measuring/session-files.ts';

function editorOf(store: Store): SettingsEditor {
  const { settings, info } = adapterFor(store.source);
  if (!settings) throw new RewindowError('unsupported', `${info.label} has no settings that Rewindow can change.`);
  return settings;
}

export function readAgentSettings(store: Store): Promise<AgentSetting[]> {
  return editorOf(store).read(store);
}

export function planAgentSettings(store: Store, values: Record<string, number | boolean>): Promise<Rewrite[]> {
  return editorOf(store).plan(store, values);
}
