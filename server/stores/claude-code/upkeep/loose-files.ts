import { join } from 'node:path';
import { readRange } from '../../support/byte-range.ts';
import { listFolder } from '../../support/disk.ts';
import { SESSION_ID, SESSION_ID_LENGTH } from '../layout.ts';
import { isSubagentLog } from '../transcript/subagents.ts';

const HEAD_BYTES = 8192;

/** The session that a 2.0.x subagent transcript belongs to. Only its rows say. */
export function ownerOfSubagentLog(file: string): string | undefined {
  try {
    return /"sessionId":\s*"([\w-]{36})"/.exec(readRange(file, [0, HEAD_BYTES]).toString('latin1'))?.[1];
  } catch {
    return undefined;
  }
}

/** The session that a file in `todos` or `debug` belongs to. */
export function ownerByName(name: string): string | undefined {
  const sessionId = name.slice(0, SESSION_ID_LENGTH);
  const isKnown = SESSION_ID.test(sessionId) && /^(?:\.txt|-agent-.*\.json)$/.test(name.slice(SESSION_ID_LENGTH));
  return isKnown ? sessionId : undefined;
}

/** Files that belong to a session but lie in folders shared by all, by session. */
export function looseFilesBySession(root: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  const entriesOf = (folder: string) => {
    const listed = listFolder(folder);
    return listed.state === 'ok' ? listed.value : [];
  };
  const add = (folder: string, ownerOf: (name: string) => string | undefined) => {
    for (const entry of entriesOf(folder)) {
      const owner = entry.isFile() ? ownerOf(entry.name) : undefined;
      if (owner) files.set(owner, [...(files.get(owner) ?? []), join(folder, entry.name)]);
    }
  };
  add(join(root, 'todos'), ownerByName);
  add(join(root, 'debug'), ownerByName);
  for (const entry of entriesOf(join(root, 'projects'))) {
    const project = join(root, 'projects', entry.name);
    add(project, (name) => (isSubagentLog(name) ? ownerOfSubagentLog(join(project, name)) : undefined));
  }
  return files;
}
