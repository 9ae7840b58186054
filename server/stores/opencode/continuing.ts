import { join } from 'node:path';
import type { LocalText } from '../../../shared/model.ts';
import type { ContinuePart, CopiedPassage, NewSessionTarget } from '../parts.ts';
import { fieldsOf, isFields, parseJson } from '../support/json-fields.ts';
import { type Place, takeInventory } from './inventory.ts';
import { NewIds } from './new-ids.ts';
import { readPassages } from './passages.ts';
import type { Profile } from './profile.ts';
import { type CopyMark, majorOf } from './records.ts';
import { v1Import } from './v1-import.ts';
import { v2Import } from './v2/import.ts';

const DAMAGED: LocalText = {
  en: 'The saved conversation is damaged, so a copy of it would be incomplete.',
  zh: '保存的对话已损坏，其副本会不完整。',
};

/** Version 2 from its first start on, unless version 1 was the last to be used. */
function variantIn(profile: Profile, root: string): string {
  const { v2Databases, sessions } = takeInventory(profile, { root, options: {} });
  const newest = sessions.filter(({ isLeftover, place }) => !isLeftover && place.kind !== 'json');
  newest.sort((a, b) => b.modifiedAtMs - a.modifiedAtMs);
  return v2Databases.length > 0 && newest[0]?.place.kind !== 'database' ? 'v2' : 'v1';
}

function write(
  profile: Profile,
  passages: CopiedPassage[],
  target: NewSessionTarget,
): ReturnType<ContinuePart['write']> {
  const { name, label } = profile;
  const [header, ...rows] = passages.flatMap((passage) => passage.rows.split('\n').filter(Boolean).map(parseJson));
  const { id: from, projectID, version } = fieldsOf(fieldsOf(header).info);
  if (typeof from !== 'string' || typeof version !== 'string' || !rows.every(isFields)) return { unsupported: DAMAGED };
  const isV2 = target.variant === 'v2' || rows.some((row) => !isFields(row.info));
  if (majorOf(version) > profile.newestMajor || (isV2 && !profile.hasV2)) {
    const en = `This version of ${label} is newer than Rewindow knows, so a copy might not open.`;
    return { unsupported: { en, zh: `此 ${label} 的版本比 Rewindow 已知的更新，副本可能无法打开。` } };
  }

  const { uuid, nowMs, title, importFolder } = target;
  const ids = new NewIds(uuid, nowMs);
  const times = rows.map((row) => Number(fieldsOf(fieldsOf(row.info ?? row).time).created) || 0);
  const rewindow: CopyMark = { id: ids.session, from, throughMs: times.reduce((a, b) => Math.max(a, b), 0) };
  const time = { created: nowMs, updated: nowMs };
  const info = { id: ids.session, projectID, title, version, metadata: { rewindow }, time };
  const path = join(importFolder, `${ids.session}.json`);
  return {
    nativeId: ids.session,
    files: [{ path, bytes: Buffer.from(JSON.stringify((isV2 ? v2Import : v1Import)(info, rows, ids, target))) }],
    commands: [isV2 ? [name, 'session', 'import', path] : [name, 'import', path], [name, '--session', ids.session]],
  };
}

/** The agent imports the copy itself, so nothing is written to its database. */
export function continuingOf(profile: Profile): ContinuePart<Place> {
  return {
    start: [profile.name],
    read: readPassages,
    variantIn: (root) => variantIn(profile, root),
    write: (passages, target) => write(profile, passages, target),
  };
}
