import { z } from 'zod';
import { RewindowError } from '../../../shared/errors.ts';
import type { LocalText } from '../../../shared/model.ts';
import { cachedByStamp } from '../dsh/store-files.ts';
import type { SettingsEditor } from '../parts.ts';
import type { ExpiryRule } from '../store.ts';
import { readJson } from '../support/disk.ts';
import { dockPaths } from './layout.ts';

const KEEP = { min: 5, max: 500, default: 30 };
const ACCEPTED = { autoClean: z.boolean(), keep: z.int().min(KEEP.min).max(KEEP.max) };
const Changes = z.strictObject(ACCEPTED).partial();

const restartNote: LocalText = {
  en: 'Restart DeepSeek Harness first. Until then the plugin ignores this change, and overwrites it if you save its settings.',
  zh: '请先重启 DeepSeek Harness。重启前插件不会读取此修改，在插件中保存设置还会覆盖它。',
};

const readConfig = cachedByStamp((file) => readJson(file, z.record(z.string(), z.unknown())));

/** The plugin takes its default for a value that is out of range, not the nearest limit. */
function acceptedValues(config: Record<string, unknown>) {
  return {
    autoClean: ACCEPTED.autoClean.safeParse(config.autoClean).data,
    keep: ACCEPTED.keep.safeParse(config.keep).data,
  };
}

function readOrRefuse(file: string): Record<string, unknown> {
  const read = readConfig(file);
  if (read.state === 'failed') throw new RewindowError('bad_request', `Cannot read ${file}: ${read.problem.detail}`);
  return read.state === 'ok' ? read.value : {};
}

/** `keep` counts records, and a turn that changed no file has none. */
export function expiryRule(root: string): ExpiryRule {
  const read = readConfig(dockPaths(root).config);
  const { autoClean, keep } = acceptedValues(read.state === 'ok' ? read.value : {});
  return autoClean ? { keepsLast: keep ?? KEEP.default, countsOnlyChanges: true } : {};
}

export const dockSettings: SettingsEditor = {
  async read({ root }) {
    const file = dockPaths(root).config;
    const { autoClean, keep } = acceptedValues(readOrRefuse(file));
    return [
      {
        key: 'autoClean',
        label: { en: 'Clean older checkpoints after each turn', zh: '每轮结束后自动清理较早的检查点' },
        file,
        value: autoClean ?? false,
        isDefault: autoClean === undefined,
        deletesWhenOn: true,
        restartNote,
      },
      {
        key: 'keep',
        label: { en: 'Checkpoints kept in each session', zh: '每个会话保留的检查点数量' },
        file,
        value: keep ?? KEEP.default,
        isDefault: keep === undefined,
        min: KEEP.min,
        max: KEEP.max,
        restartNote,
      },
    ];
  },

  async plan({ root }, values) {
    if (!Changes.safeParse(values).success) {
      const rule = `autoClean (true or false) and keep (a whole number from ${KEEP.min} to ${KEEP.max})`;
      throw new RewindowError('bad_request', `The settings of dsh-checkpoint-dock are ${rule}.`);
    }
    const path = dockPaths(root).config;
    const config = readOrRefuse(path);
    if (Object.entries(values).every(([key, value]) => config[key] === value)) return [];
    return [{ type: 'rewrite', path, text: JSON.stringify({ ...config, ...values }, null, 2) }];
  },
};
