import type { Command } from 'commander';
import { type Blame, getBlame } from '../../../shared/api/files.ts';
import { getContent } from '../../../shared/api/history.ts';
import { linesOf } from '../../domain/line-counts.ts';
import type { ApiClient } from '../api-client.ts';
import { checkpointNamed } from '../names.ts';
import { localPath } from '../places.ts';
import { formatTime, type Part, printJson, printTable, shortId } from '../terminal.ts';
import { withApi } from '../with-api.ts';

const PROMPT_CHARS = 32;

async function printBlame(api: ApiClient, { side, lines, turns }: Blame): Promise<void> {
  if (side.state !== 'present') return;
  const { bytes } = await api.raw(getContent, { params: { id: side.contentId } });
  const byId = new Map(turns.map((turn) => [turn.id, turn]));
  const rows = linesOf(new TextDecoder(side.format.bom ?? 'utf-8').decode(bytes)).map((text, position): Part[] => {
    const { checkpointId, unsure } = lines[position] ?? {};
    const turn = byId.get(checkpointId ?? '');
    const author: Part[] = turn
      ? [
          shortId(turn.id),
          ['dim', formatTime(turn.startedAtMs)],
          turn.session.source,
          `${unsure ? '? ' : ''}${turn.prompt.trim().slice(0, PROMPT_CHARS)}`,
        ]
      : ['', '', '', ['dim', unsure ? '(not recorded)' : '(no turn)']];
    return [
      ...author,
      ['dim', String(position + 1).padStart(String(lines.length).length)],
      text.replaceAll('\t', '    '),
    ];
  });
  printTable(rows);
}

export function blameCommand(program: Command): void {
  program
    .command('blame')
    .description('show the prompt that wrote each line of a file')
    .argument('<file>')
    .option('--at <id>', 'the file as this turn left it')
    .option('--json', 'print JSON')
    .action((file: string, flags: { at?: string; json?: boolean }, command: Command) =>
      withApi(command, async (api) => {
        const at = flags.at && `${await checkpointNamed(api, flags.at)}:after`;
        const blame = await api.call(getBlame, { query: { path: localPath(file), at } });
        if (flags.json) printJson(blame);
        else await printBlame(api, blame);
      }),
    );
}
