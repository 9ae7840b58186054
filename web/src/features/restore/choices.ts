import type { z } from 'zod';
import type { FileChoices, RestoreFile, RestoreRequest } from '../../../../shared/api/restore.ts';

export type Request = z.input<typeof RestoreRequest>;

export interface ChoiceProps {
  choices: FileChoices;
  onChoose(choices: FileChoices): void;
}

export type Decision = Exclude<keyof FileChoices, 'bestEffort'>;

const DECISIONS: Decision[] = ['overwrite', 'merge', 'skip', 'outside'];

const has = (choices: FileChoices, decision: Decision, { path }: RestoreFile): boolean =>
  choices[decision]?.includes(path) ?? false;

/** Its own version is unknown, and an older one is on offer. */
export const offersLastKnown = ({ after, offers }: RestoreFile): boolean =>
  offers.length > 0 && after.state === 'present' && after.reason === 'last-known-content';

/** It is written only if the user names it. */
const needsNaming = (file: RestoreFile): boolean =>
  offersLastKnown(file) || (file.offers.length > 0 && file.conflict === undefined);

/** Whether any choice would get the file written. */
export function canTick(file: RestoreFile): boolean {
  if (file.action === 'unchanged') return file.conflict !== undefined;
  return [undefined, 'left-out', 'outside-workspace'].includes(file.skipReason) || needsNaming(file);
}

/** From the choices rather than the plan, so that a box answers at once. */
export function isTicked(choices: FileChoices, file: RestoreFile): boolean {
  if (has(choices, 'skip', file) || (file.action === 'skip' && !canTick(file))) return false;
  if (needsNaming(file) && !has(choices, 'overwrite', file)) return false;
  return !file.outside || file.action === 'unchanged' || has(choices, 'outside', file);
}

/** Replaces whatever was decided for these files. */
export function decide(choices: FileChoices, files: RestoreFile[], decisions: Decision[]): FileChoices {
  const paths = new Set(files.map(({ path }) => path));
  return Object.fromEntries(
    DECISIONS.map((decision) => [
      decision,
      [...(choices[decision] ?? []).filter((path) => !paths.has(path)), ...(decisions.includes(decision) ? paths : [])],
    ]),
  );
}

export function tick(choices: FileChoices, file: RestoreFile, ticked: boolean): FileChoices {
  if (!ticked) return decide(choices, [file], ['skip']);
  return decide(choices, [file], needsNaming(file) ? ['outside', 'overwrite'] : ['outside']);
}
