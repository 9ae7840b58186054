import { isDeepStrictEqual } from 'node:util';
import type { LocalText } from '../../../shared/model.ts';
import type { Records, RewindRecord } from './records.ts';

type Settings = NonNullable<RewindRecord['config']>;

/** The plugin's newest record is the only sure word on its settings. */
export function latestSettings({ bySession }: Records): Settings | undefined {
  let latest: RewindRecord | undefined;
  for (const { records } of bySession.values()) {
    const last = records.at(-1);
    if (last?.config && last.time >= (latest?.time ?? 0)) latest = last;
  }
  return latest?.config ?? undefined;
}

function noteOn({ key, config }: RewindRecord, latest: Settings, canRewind: boolean): LocalText | undefined {
  // A setting that only one of them has came or went with a release of the plugin.
  const changes = Object.entries(config ?? {}).flatMap(([name, value]) =>
    name in latest && !isDeepStrictEqual(value, latest[name])
      ? `${name}: ${JSON.stringify(value)} → ${JSON.stringify(latest[name])}`
      : [],
  );
  if (changes.length === 0) return undefined;
  const command = `/rewind config ${key.slice(0, 8)}`;
  return {
    en: [
      `The plugin’s settings have changed since this checkpoint (${changes.join('; ')}).`,
      'Rewindow cannot put them back safely: DeepSeek Harness merges them from several files, and the checkpoint does not say which file or profile set them.',
      canRewind
        ? `The plugin’s own command for that is ${command}, typed in this session.`
        : 'Set them in DeepSeek Harness.',
    ].join(' '),
    zh: [
      `此检查点之后，插件的设置已更改（${changes.join('；')}）。`,
      'Rewindow 无法安全地将其改回：DeepSeek Harness 从多个文件合并这些设置，而检查点没有记录它们来自哪个文件或 profile。',
      canRewind ? `可在此会话中输入插件自带的命令 ${command}。` : '请在 DeepSeek Harness 中手动设置。',
    ].join(''),
  };
}

/** For a turn with a record whose settings are not the latest. `/rewind` knows only a live session's own records. */
export function settingsNote(
  records: RewindRecord[],
  latest: Settings | undefined,
  canRewind: boolean,
): LocalText | undefined {
  return latest && records.map((record) => noteOn(record, latest, canRewind)).find(Boolean);
}
