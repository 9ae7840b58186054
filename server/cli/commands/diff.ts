import { type Command, Option } from 'commander';
import { compare, type Range, rangeOver, WORKSPACE_POINT } from '../../../shared/api/compare.ts';
import { getExport } from '../../../shared/api/export.ts';
import { listSessionCheckpoints } from '../../../shared/api/history.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { ApiClient } from '../api-client.ts';
import { checkpointNamed, named, workspaceAround } from '../names.ts';
import { type Part, paint, plain, printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface DiffFlags {
  stat?: boolean;
  json?: boolean;
  zip?: boolean;
  omitSecrets?: boolean;
}

const SIDE = /:(?:before|after)$/;
const isPoint = (text: string): boolean => text === WORKSPACE_POINT || SIDE.test(text);

/** As in git, a bare id stands for the state that it left. */
async function pointOf(api: ApiClient, text: string): Promise<string> {
  if (text === WORKSPACE_POINT) return text;
  return (await checkpointNamed(api, text.replace(SIDE, ''))) + (SIDE.exec(text)?.[0] ?? ':after');
}

async function rangeOf(api: ApiClient, from: string | undefined, to: string | undefined): Promise<Range> {
  if (from === undefined) {
    const { id } = await workspaceAround(api);
    return { from: `${id}@commit`, to: `${id}@now` };
  }
  if (to !== undefined || isPoint(from))
    return { from: await pointOf(api, from), to: await pointOf(api, to ?? WORKSPACE_POINT) };
  const params = await named(api, from);
  const [first, ...later] = params.kind === 'session' ? await api.all(listSessionCheckpoints, { params }) : [params];
  if (first === undefined) throw new RewindowError('not_found', 'That session has no checkpoints.');
  return rangeOver(first.id, later.at(-1)?.id);
}

function statRow({ before, after, lines, displayPath }: FileChange): Part[] {
  const sides = [before, after];
  let kind = before.state === 'absent' ? 'added' : after.state === 'absent' ? 'deleted' : 'changed';
  if (sides.some(({ state }) => state === 'unknown')) kind = 'unknown';
  const inferred = sides.some((side) => side.state !== 'unknown' && side.certainty === 'inferred');
  return [
    inferred ? `${kind}, inferred` : kind,
    ['green', lines ? `+${lines.added}` : ''],
    ['red', lines ? `-${lines.deleted}` : ''],
    displayPath,
  ];
}

const LINE_STYLES = [
  [/^(?:diff|---|\+\+\+) /, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
] as const;

/** A pipe or a file gets the very bytes, for git. A terminal gets text that cannot move its cursor. */
function printPatch(bytes: Buffer): void {
  const styleOf = (line: string) => LINE_STYLES.find(([start]) => start.test(line))?.[1];
  const coloured = (text: string) =>
    text.replace(/[^\t\n]+/g, plain).replace(/.+/g, (line) => paint(styleOf(line), line));
  process.stdout.write(process.stdout.isTTY ? coloured(bytes.toString()) : bytes);
}

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .description('print a turn, a whole session or a comparison as a patch for git apply')
    .argument(
      '[from]',
      'a checkpoint, a session, "last", or a point: <id>:before, <id>:after or workspace. Left out, the last commit',
    )
    .argument('[to]', 'a second point; a point on its own is compared with the workspace')
    .option('--stat', 'list the files instead')
    .option('--json', 'list the files as JSON')
    .addOption(new Option('--zip', 'write a zip of the files to standard output').conflicts(['stat', 'json']))
    .option('--omit-secrets', 'leave out files whose names suggest a secret')
    .action(
      (
        from: string | undefined,
        to: string | undefined,
        { stat, json, zip, omitSecrets }: DiffFlags,
        command: Command,
      ) =>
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
          const { bytes } = await api.raw(getExport, {
            query: { ...range, omitSecrets, format: zip ? 'zip' : 'patch' },
          });
          printPatch(bytes);
        }),
    );
}
