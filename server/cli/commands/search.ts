import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type SearchHit, search } from '../../../shared/api/search.ts';
import { workspaceIdOf } from '../../domain/ids.ts';
import { formatTime, printJson, printLine } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface SearchFlags {
  source?: string;
  workspace?: string;
  since?: Date;
  until?: Date;
  limit: number;
  json?: boolean;
}

/** Midnight, local time. */
function parseDay(text: string): Date {
  const day = new Date(`${text}T00:00`);
  // Date takes the 30th of February for a day in March.
  if (!/^\d{4}-\d\d-\d\d$/.test(text) || day.getDate() !== Number(text.slice(8))) {
    throw new InvalidArgumentError('Write a day as YYYY-MM-DD.');
  }
  return day;
}

function printHit({ checkpointId, sessionId, atMs, session, number, heading, excerpts }: SearchHit): void {
  const place = number === undefined ? '(session)' : `#${number}`;
  printLine([checkpointId ?? sessionId, formatTime(atMs), session.source, `${session.title} ${place}`].join('  '));
  for (const { field, text } of checkpointId ? [heading, ...excerpts] : excerpts)
    printLine(`  ${field.padEnd(8)}${text}`);
}

export function searchCommand(program: Command): void {
  program
    .command('search')
    .description('find sessions and checkpoints by title, prompt, path, command or pin')
    .argument('<words...>', 'all of them must occur; put -- before one that starts with a dash')
    .option('--source <name>', 'only in this store')
    .option('--workspace <folder>', 'only in sessions that ran there')
    .option('--since <day>', 'from this day on, as YYYY-MM-DD', parseDay)
    .option('--until <day>', 'up to and including this day', parseDay)
    .option('--limit <count>', 'how many hits to show', Number, 50)
    .option('--json', 'print JSON')
    .action((words: string[], { source, workspace, since, until, limit, json }: SearchFlags, command: Command) =>
      withApi(command, async (api) => {
        const query = {
          q: words.join(' '),
          source,
          workspaceId: workspace && workspaceIdOf(resolve(workspace)),
          sinceMs: since?.getTime(),
          untilMs: until?.setDate(until.getDate() + 1),
          limit,
        };
        const { items, nextCursor } = await api.call(search, { query });
        if (json) printJson(items);
        else if (items.length === 0) printLine('Nothing matches.');
        else items.forEach(printHit);
        if (nextCursor) console.error(`These are the newest ${limit}. Raise --limit for more.`);
      }),
    );
}
