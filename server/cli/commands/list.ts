import { type Command, Option } from 'commander';
import { listSessionCheckpoints, listSessions } from '../../../shared/api/history.ts';
import { type Checkpoint, type Session, SessionState } from '../../../shared/model.ts';
import { named, sourceNamed } from '../names.ts';
import { formatTime, headings, type Part, printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface ListFlags {
  json?: boolean;
  source?: string;
  state?: SessionState;
}

function printSessions(sessions: Session[]): void {
  if (sessions.length === 0) printLine('No sessions found. "rewindow doctor" shows where it looked.');
  else {
    const rows = sessions.map(({ id, updatedAtMs, source, running, state, checkpointCount, title }): Part[] => [
      ['yellow', id],
      formatTime(updatedAtMs),
      source,
      running ? ['green', 'running'] : state,
      String(checkpointCount),
      title,
    ]);
    printTable([headings('ID', 'UPDATED', 'STORE', 'STATE', 'TURNS', 'TITLE'), ...rows]);
  }
}

function printCheckpoints(checkpoints: Checkpoint[]): void {
  const rows = checkpoints.map(({ id, number, startedAtMs, status, pinned, abandoned, fileCount, prompt }): Part[] => [
    ['yellow', id],
    String(number),
    formatTime(startedAtMs),
    [status, pinned && 'pinned', abandoned && 'abandoned'].filter(Boolean).join(','),
    String(fileCount),
    prompt.slice(0, 100),
  ]);
  printTable([headings('ID', '#', 'TIME', 'STATUS', 'FILES', 'PROMPT'), ...rows]);
}

export function listCommand(program: Command): void {
  program
    .command('list')
    .description("list sessions, or one session's checkpoints")
    .argument('[session]', 'a session, or "last"')
    .option('--source <name>', 'only sessions of this store')
    .addOption(new Option('--state <state>', 'only sessions in this state').choices(SessionState.options))
    .option('--json', 'print JSON')
    .action((id: string | undefined, { json, source, state }: ListFlags, command: Command) =>
      withApi(command, async (api) => {
        if (id === undefined)
          (json ? printJson : printSessions)(
            await api.all(listSessions, { query: { source: await sourceNamed(api, source), state } }),
          );
        else
          (json ? printJson : printCheckpoints)(
            await api.all(listSessionCheckpoints, { params: await named(api, id, 'session') }),
          );
      }),
    );
}
