import type { Command } from 'commander';
import type { ListedCheckpoint } from '../../../shared/api/history.ts';
import { listWorkspaceCheckpoints } from '../../../shared/api/workspace.ts';
import { workspaceAround } from '../names.ts';
import { localPath } from '../places.ts';
import { formatTime, type Part, printJson, printLine, printTable, shortId } from '../terminal.ts';
import { withApi } from '../with-api.ts';

function rowOf({ id, startedAtMs, session, fileCount, lines, status, abandoned, prompt }: ListedCheckpoint): Part[] {
  const standing = abandoned ? 'abandoned' : status === 'active' ? '' : status;
  return [
    shortId(id),
    ['dim', formatTime(startedAtMs)],
    session.source,
    `${fileCount} ${fileCount === 1 ? 'file' : 'files'}`,
    ['green', lines?.added ? `+${lines.added}` : ''],
    ['red', lines?.deleted ? `-${lines.deleted}` : ''],
    `${standing && `(${standing}) `}${prompt.trim().slice(0, 100)}`,
  ];
}

export function logCommand(program: Command): void {
  program
    .command('log')
    .description("list this workspace's turns from every session, newest first")
    .argument('[file]', 'only those that changed this file')
    .option('-n, --limit <count>', 'how many to show', Number, 50)
    .option('--json', 'print JSON')
    .action((file: string | undefined, { limit, json }: { limit: number; json?: boolean }, command: Command) =>
      withApi(command, async (api) => {
        const params = await workspaceAround(api, file);
        const query = { limit, path: file && localPath(file) };
        const { items, nextCursor } = await api.call(listWorkspaceCheckpoints, { params, query });
        if (json) printJson(items);
        else if (items.length === 0) printLine(`No turn has changed ${file ?? 'anything here'}.`);
        else printTable(items.map(rowOf));
        if (nextCursor) console.error('There are older ones. Raise --limit for more.');
      }),
    );
}
