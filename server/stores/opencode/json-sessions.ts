import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { DAY_MS } from '../../../shared/expiry.ts';
import { isPlainName, listFolder, type Read, readJson } from '../support/disk.ts';
import { lastWriteMs, StampedCache, stampOf } from '../support/file-stamps.ts';
import { Survey } from '../support/survey.ts';
import {
  type Conversations,
  exportedMessage,
  type ListedSession,
  Message,
  Part,
  type SessionRecord,
} from './records.ts';

// Up to 1.1: storage/session/<project>/<id>.json, storage/message/<session>/<id>.json, storage/part/<message>/<id>.json.

const ACTIVE_MS = DAY_MS;

const SessionFile = z
  .object({
    id: z.string().refine(isPlainName, 'It is not a plain name.'),
    projectID: z.string().default(''),
    parentID: z.string().nullish(),
    directory: z.string().default(''),
    title: z.string().default(''),
    version: z.string().default(''),
    revert: z.object({ messageID: z.string() }).nullish(),
    time: z.object({ created: z.number(), updated: z.number(), archived: z.number().nullish() }),
  })
  .transform(
    (file): SessionRecord => ({
      id: file.id,
      projectId: file.projectID,
      parentId: file.parentID ?? null,
      directory: file.directory,
      title: file.title,
      version: file.version,
      revertedFrom: file.revert?.messageID ?? null,
      createdAtMs: file.time.created,
      updatedAtMs: file.time.updated,
      archived: Boolean(file.time.archived),
    }),
  );

const records = new StampedCache<Read<SessionRecord>>();

function idsIn(survey: Survey, folder: string): string[] {
  const ids = survey.entries(folder).flatMap(({ name }) => (name.endsWith('.json') ? [name.slice(0, -5)] : []));
  return ids.filter(isPlainName);
}

function partFiles(survey: Survey, storage: string, messageId: string): string[] {
  const folder = join(storage, 'part', messageId);
  return idsIn(survey, folder).map((id) => join(folder, `${id}.json`));
}

export function listJsonSessions(survey: Survey, root: string): ListedSession[] {
  const storage = join(root, 'storage');
  return survey.folderNames(join(storage, 'session')).flatMap((project) =>
    idsIn(survey, join(storage, 'session', project)).flatMap((name): ListedSession[] => {
      const file = join(storage, 'session', project, `${name}.json`);
      const record = survey.value(records.get(file, () => readJson(file, SessionFile)));
      if (!record) return [];
      const messages = join(storage, 'message', record.id);
      const watched = [file, messages];
      // Files rewritten in place leave their folder's time alone, and only a recent session has any.
      const lastId = Date.now() - lastWriteMs(watched) < ACTIVE_MS && idsIn(survey, messages).at(-1);
      if (lastId) watched.push(join(messages, `${lastId}.json`), ...partFiles(survey, storage, lastId));
      return [
        { record, place: { kind: 'json', file }, stamp: stampOf(...watched), modifiedAtMs: lastWriteMs(watched) },
      ];
    }),
  );
}

/** Passes the session's own file and each of its parts. */
export function visitSnapshotFiles(
  survey: Survey,
  root: string,
  session: ListedSession,
  visit: (json: string) => void,
): void {
  const storage = join(root, 'storage');
  const parts = idsIn(survey, join(storage, 'message', session.record.id)).flatMap((id) =>
    partFiles(survey, storage, id),
  );
  for (const file of [session.place.file, ...parts])
    visit(JSON.stringify(survey.value(readJson(file, z.unknown())) ?? null));
}

export function openJsonSessions(root: string, sessionFile: string): Conversations {
  const storage = join(root, 'storage');
  const messageFile = (sessionId: string, id: string) => join(storage, 'message', sessionId, `${id}.json`);
  return {
    session(id) {
      const own = readJson(sessionFile, SessionFile);
      if (own.state === 'failed') throw new Error(own.problem.detail);
      if (own.state === 'ok' && own.value.id === id) return own.value;
      return isPlainName(id)
        ? new Survey().value(readJson(join(dirname(sessionFile), `${id}.json`), SessionFile))
        : undefined;
    },
    heads(sessionId) {
      if (!isPlainName(sessionId)) return [];
      const folder = join(storage, 'message', sessionId);
      const listed = listFolder(folder);
      if (listed.state === 'failed') throw new Error(`${folder}: ${listed.problem.detail}`);
      // Ids ascend with time, but wrap around about every two years.
      const heads = idsIn(new Survey(), folder).map((id) => {
        const file = messageFile(sessionId, id);
        const createdAtMs = new Survey().value(readJson(file, Message))?.time?.created ?? lastWriteMs([file]);
        return { id, createdAtMs, stamp: stampOf(file, join(storage, 'part', id)) };
      });
      return heads.sort((a, b) => a.createdAtMs - b.createdAtMs);
    },
    message: (sessionId, id) => readJson(messageFile(sessionId, id), Message),
    parts(messageId) {
      const survey = new Survey();
      const parts = partFiles(survey, storage, messageId).map((file) => readJson(file, Part));
      return [...survey.problems.map((problem) => ({ state: 'failed', problem }) as const), ...parts];
    },
    exported(sessionId) {
      const jsonIn = (file: string) => new Survey().value(readJson(file, z.unknown()));
      return this.heads(sessionId).map(({ id }) => {
        const survey = new Survey();
        const parts = partFiles(survey, storage, id).map((file): [string, unknown] => [
          basename(file, '.json'),
          jsonIn(file),
        ]);
        return exportedMessage(id, survey.problems.length === 0 && jsonIn(messageFile(sessionId, id)), parts);
      });
    },
    close() {},
  };
}
