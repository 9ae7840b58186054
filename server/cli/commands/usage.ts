import type { Command } from 'commander';
import prettyBytes from 'pretty-bytes';
import { getStorage, listSessionUsage, type SessionUsage, type StorageSummary } from '../../../shared/api/storage.ts';
import { UsageCategory } from '../../../shared/model.ts';
import { printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

const LARGEST_SESSIONS = 10;

function printSummary({
  agents,
  vaultBytes,
  trashBytes,
  totalBytes,
  reclaimableBytes,
  warnAboveBytes,
}: StorageSummary) {
  if (agents.length === 0) printLine('No stores found. "rewindow doctor" shows where it looked.');
  else {
    printTable([
      ['AGENT', 'TOTAL', ...UsageCategory.options.map((category) => category.toUpperCase()), 'FOLDER'],
      ...agents.map(({ name, totalBytes, categories, root }) => [
        name,
        prettyBytes(totalBytes),
        ...UsageCategory.options.map((category) => prettyBytes(categories[category])),
        root,
      ]),
    ]);
  }
  printLine();
  printTable([
    ['Vault', prettyBytes(vaultBytes)],
    ['Trash', prettyBytes(trashBytes)],
    ['Total', prettyBytes(totalBytes)],
    ['Reclaimable', `${prettyBytes(reclaimableBytes)}${reclaimableBytes > 0 ? ' (see "rewindow clean")' : ''}`],
  ]);
  for (const { root, unreadableCount } of agents) {
    if (unreadableCount > 0) printLine(`Part of ${root} cannot be read and is not counted.`);
  }
  if (warnAboveBytes !== null && totalBytes > warnAboveBytes) {
    printLine(`The total is above your warning size of ${prettyBytes(warnAboveBytes)}.`);
  }
}

function printSessions(sessions: SessionUsage[]): void {
  if (sessions.length === 0) return;
  printLine();
  printTable([
    ['SESSION', 'CHECKPOINTS', 'IN ALL', 'STATE', 'TITLE'],
    ...sessions.map(({ id, checkpointBytes, ownBytes, running, state, title }) => [
      id,
      prettyBytes(checkpointBytes),
      prettyBytes(ownBytes),
      running ? 'running' : state,
      title,
    ]),
  ]);
}

export function usageCommand(program: Command): void {
  program
    .command('usage')
    .description("show what fills each agent's folder, and the largest sessions")
    .option('--all', `list every session, not the largest ${LARGEST_SESSIONS}`)
    .option('--json', 'print JSON')
    .action(({ all, json }: { all?: boolean; json?: boolean }, command: Command) =>
      withApi(
        command,
        async (api) => {
          const summary = await api.call(getStorage);
          const sessions = all
            ? await api.all(listSessionUsage)
            : (await api.call(listSessionUsage, { query: { limit: LARGEST_SESSIONS } })).items;
          if (json) return printJson({ ...summary, sessions });
          printSummary(summary);
          printSessions(sessions);
        },
        { storage: true },
      ),
    );
}
