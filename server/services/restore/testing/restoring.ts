import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import type { Plan } from '../../../../shared/api/plans.ts';
import type { RestoreRequest } from '../../../../shared/api/restore.ts';
import { type AppPlace, runningApp } from '../../../testing/running-app.ts';
import { actions } from '../../operations/testing/scene.ts';

type Request = z.input<typeof RestoreRequest>;
type Options = Partial<
  Omit<Request & { kind: 'save-copy' }, 'kind'> & Omit<Request & { kind: 'restore-files' }, 'kind'>
>;

/** The app, with restores of the session called `title` by turn number, and its workspace by relative path. */
export async function restoring(place: AppPlace & { workspace: string }, title = 'Work') {
  const app = await runningApp(place);
  const operations = actions(app);
  const idOf = async (number: number, session = title) => (await app.timeline(session))[number - 1]?.id ?? 'none';
  const plan = async (kind: Request['kind'], number: number, options: Options = {}) =>
    operations.plan({ kind, ...options, checkpointId: options.checkpointId ?? (await idOf(number)) } as RestoreRequest);
  const apply = async (planned: Plan) => (await operations.apply(planned)).operationId;
  const pathOf = (name: string) => join(place.workspace, name);
  return {
    ...app,
    idOf,
    plan,
    apply,
    pathOf,
    run: async (...request: Parameters<typeof plan>) => apply(await plan(...request)),
    takeBack: async (operationId: string) => (await operations.undo({ operationId })).operationId,
    statuses: async () => (await app.timeline(title)).map(({ status }) => status).join(' '),
    read: (name: string) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : null),
    write: (name: string, content: string | Uint8Array) => writeFileSync(pathOf(name), content),
  };
}

export const codesOf = ({ blockers }: Plan) => blockers.map(({ code }) => code);

/** What happens to each file, or why it is skipped, by display path. */
export const outcomesOf = ({ restore }: Plan) =>
  Object.fromEntries(restore?.files.map((file) => [file.displayPath, file.skipReason ?? file.action]) ?? []);

export const fileOf = ({ restore }: Plan, name: string) =>
  restore?.files.find(({ displayPath }) => displayPath === name);
