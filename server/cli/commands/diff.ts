import { type Command, Option } from 'commander';
import { compare, type Range, rangeOver, WORKSPACE_POINT } from '../../../shared/api/compare.ts';
import { getExport } from '../../../shared/api/export.ts';
import { listSessionCheckpoints } from '../../../shared/api/history.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { ApiClient } from '../api-client.ts';
import { plain, printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface DiffFlags {
  stat?: boolean;
  json?: boolean;
  zip?: boolean;
  omitSecrets?: boolean;
}

const isPoint = (text: string): boolean => text === WORKSPACE_POINT || text.includes(':');

async function turnsOfSession(api: ApiClient, id: string): Promise<string[] | undefined> {
  try {
    return (await api.all(listSessionCheckpoints, { params: { id } })).map((checkpoint) => checkpoint.id);
  } catch (error) {
    if (error instanceof RewindowError && error.code === 'not_found') return undefined;
    throw error;
  }
}

async function rangeOf(api: ApiClient, from: string, to: string | undefined): Promise<Range> {
  if (to !== undefined) {
    // As in git, a bare id on either side stands for the state that it left.
    const pointOf = (text: string) => (isPoint(text) ? text : rangeOver(text).to);
    return { from: pointOf(from), to: pointOf(to) };
  }
  if (isPoint(from)) return { from, to: WORKSPACE_POINT };
  const [first, ...later] = (await turnsOfSession(api, from)) ?? [from];
  if (first === undefined) throw new RewindowError('not_found', 'That session has no checkpoints.');
  return rangeOver(first, later.at(-1));
}

function statRow({ before, after, lines, displayPath }: FileChange): string[] {
  const sides = [before, after];
  let kind = before.state === 'absent' ? 'added' : after.state === 'absent' ? 'deleted' : 'changed';
  if (sides.some(({ state }) => state === 'unknown')) kind = 'unknown';
  const inferred = sides.some((side) => side.state !== 'unknown' && side.certainty === 'inferred');
  return [inferred ? `${kind}, inferred` : kind, lines ? `+${lines.added} -${lines.deleted}` : '', displayPath];
}

/** A pipe or a file gets the very bytes, for git. A terminal gets text that cannot move its cursor. */
function printPatch(bytes: Buffer): void {
  process.stdout.write(process.stdout.isTTY ? bytes.toString().replace(/[^\t\n]+/g, plain) : bytes);
}

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .description('print a turn, a whole session or a comparison as a patch for git apply')
    .argument('<from>', 'a checkpoint or session id, or a point: <id>:before, <id>:after or workspace')
    .argument('[to]', 'a second point; a point on its own is compared with the workspace')
    .option('--stat', 'list the files instead')
    .option('--json', 'list the files as JSON')
    .addOption(new Option('--zip', 'write a zip of the files to standard output').conflicts(['stat', 'json']))
    .option('--omit-secrets', 'leave out files whose names suggest a secret')
    .action((from: string, to: string | undefined, { stat, json, zip, omitSecrets }: DiffFlags, command: Command) =>
      withApi(command, async (api) => {
        if (zip && process.stdout.isTTY)
          throw new RewindowError('bad_request', 'Send the zip to a file: --zip > files.zip');
        const range = await rangeOf(api, from, to);
        if (stat || json) {
          const comparison = await api.call(compare, { query: range });
          if (json) printJson(comparison);
          else if (comparison.files.length === 0) printLine('No recorded file differs.');
          else printTable(comparison.files.map(statRow));
          return;
        }
        const { bytes } = await api.raw(getExport, { query: { ...range, omitSecrets, format: zip ? 'zip' : 'patch' } });
        printPatch(bytes);
      }),
    );
}
