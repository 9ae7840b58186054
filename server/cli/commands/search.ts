import { type Command, InvalidArgumentError } from 'commander';
import type { ResponseOf } from '../../../shared/api/endpoint.ts';
import { type SearchHit, search } from '../../../shared/api/search.ts';
import type { ApiClient } from '../api-client.ts';
import { sourceNamed, workspaceAround } from '../names.ts';
import { formatTime, printJson, printLine, showProgress } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface SearchFlags {
  source?: string;
  workspace?: string;
  since?: Date;
  until?: Date;
  limit: number;
  json?: boolean;
  changes?: boolean;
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

const STYLES = { added: 'green', removed: 'red' } as const;
/** How long a search in changes goes on before it prints what it has. */
const PAGE_MS = 100;

function printHit({ checkpointId, sessionId, atMs, session, number, heading, excerpts }: SearchHit): void {
  const place = number === undefined ? '(session)' : `#${number}`;
  printLine(
    ['yellow', checkpointId ?? sessionId],
    `  ${[formatTime(atMs), session.source, `${session.title} ${place}`].join('  ')}`,
  );
  for (const { field, text, file } of checkpointId ? [heading, ...excerpts] : excerpts) {
    const style = field === 'added' || field === 'removed' ? STYLES[field] : 'dim';
    printLine([style, `  ${field.padEnd(8)}`], file === undefined ? text : `${file}: ${text || '(covered)'}`);
  }
}

async function find(api: ApiClient, words: string[], flags: SearchFlags): Promise<void> {
  const { source, workspace, since, until, limit, json, changes } = flags;
  const query = {
    q: words.join(' '),
    source: await sourceNamed(api, source),
    workspaceId: workspace && (await workspaceAround(api, workspace)).id,
    sinceMs: since?.getTime(),
    untilMs: until?.setDate(until.getDate() + 1),
    ...(changes && ({ in: 'changes', withinMs: PAGE_MS } as const)),
  };
  const hits: SearchHit[] = [];
  let [cursor, uncomparedCount]: [string | undefined, number] = [undefined, 0];
  do {
    const page: ResponseOf<typeof search> = await api.call(search, {
      query: { ...query, cursor, limit: limit - hits.length },
    });
    hits.push(...page.items);
    if (!json) page.items.forEach(printHit);
    [cursor, uncomparedCount] = [page.nextCursor ?? undefined, uncomparedCount + (page.uncomparedCount ?? 0)];
    showProgress(cursor ? `Searching… ${hits.length} found` : '');
  } while (cursor && hits.length < limit);
  showProgress('');
  if (json) printJson(hits);
  else if (hits.length === 0) printLine('Nothing matches.');
  if (uncomparedCount > 0)
    console.error(`Changes that could not be searched, since a version is unknown or too large: ${uncomparedCount}.`);
  if (cursor) console.error(`These are the newest ${limit}. Raise --limit for more.`);
}

export function searchCommand(program: Command): void {
  program
    .command('search')
    .description('find sessions and checkpoints by title, prompt, path, command or pin')
    .argument('<words...>', 'all of them must occur; put -- before one that starts with a dash')
    .option('-S, --changes', 'find the turns that added or removed this very text instead')
    .option('--source <name>', 'only in this store')
    .option('--workspace <folder>', 'only in sessions that ran there')
    .option('--since <day>', 'from this day on, as YYYY-MM-DD', parseDay)
    .option('--until <day>', 'up to and including this day', parseDay)
    .option('--limit <count>', 'how many hits to show', Number, 50)
    .option('--json', 'print JSON')
    .action((words: string[], flags: SearchFlags, command: Command) =>
      withApi(command, (api) => find(api, words, flags)),
    );
}
