import type { Command } from 'commander';
import * as pins from '../../../shared/api/pins.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { ApiClient } from '../api-client.ts';
import { named } from '../names.ts';
import { formatTime, headings, printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface PinFlags {
  expiring?: boolean;
  remove?: boolean;
  name?: string;
  note?: string;
  decrypt?: boolean;
  json?: boolean;
}

function printPins(listed: pins.Pin[]): void {
  if (listed.length === 0) {
    printLine('Nothing is pinned. "rewindow pin <id>" pins a checkpoint or a session from "rewindow list".');
    return;
  }
  const rows = listed.map(({ id, number, startedAtMs, pinnedBy, lostFileCount, session, name, prompt }) => [
    id,
    formatTime(startedAtMs),
    pinnedBy === 'rewindow' ? (lostFileCount > 0 ? 'partial' : 'whole') : 'none',
    `${session.title.slice(0, 40)} #${number}: ${(name || prompt).slice(0, 80)}`,
  ]);
  printTable([headings('ID', 'TIME', 'COPY', 'CHECKPOINT'), ...rows]);
}

function printPinned({ pinnedCount, lostFileCount, decryptedFileCount, skippedCount, flagFailed }: pins.PinResult) {
  printLine(`Pinned ${pinnedCount} ${pinnedCount === 1 ? 'checkpoint' : 'checkpoints'}.`);
  if (lostFileCount > 0) printLine(`Files with a version that was already lost: ${lostFileCount}.`);
  if (decryptedFileCount > 0) printLine(`Encrypted files that the vault holds in the clear: ${decryptedFileCount}.`);
  if (flagFailed) printLine("The agent's own pin flag could not be set. The copy is safe all the same.");
  if (skippedCount > 0) {
    printLine(`Left out because the agent keeps them encrypted: ${skippedCount}. --decrypt copies them in the clear.`);
  }
}

function printUnpinned({ outcome }: pins.UnpinResult): void {
  printLine(outcome ? 'Unpinned. Activity can undo this until the trash is emptied.' : 'It was not pinned.');
}

async function run(api: ApiClient, id: string | undefined, flags: PinFlags): Promise<void> {
  const { expiring, remove, name, note, decrypt, json } = flags;
  if (id === undefined && !expiring) return (json ? printJson : printPins)(await api.all(pins.listPins));
  const params = id === undefined ? undefined : await named(api, id);
  const isSession = params?.kind === 'session';
  if (remove)
    return (json ? printJson : printUnpinned)(
      await api.call(isSession ? pins.unpinSession : pins.unpinCheckpoint, { params }),
    );
  const body = { name, note, encrypted: decrypt ? 'copy' : 'skip' } as const;
  const result = await (params
    ? api.call(isSession ? pins.pinSession : pins.pinCheckpoint, { params, body })
    : api.call(pins.pinExpiring, { body }));
  (json ? printJson : printPinned)(result);
  if (result.skippedCount > 0) process.exitCode = 1;
}

export function pinCommand(program: Command): void {
  program
    .command('pin')
    .description('keep a checkpoint or a session for good; without arguments, list the pins')
    .argument('[id]', 'a checkpoint or session id')
    .option('--expiring', 'pin everything that an agent is about to drop')
    .option('--name <text>', 'a name for the pin')
    .option('--note <text>', 'a note, which search finds')
    .option('--decrypt', 'also copy content that the agent keeps encrypted')
    .option('--remove', 'unpin instead')
    .option('--json', 'print JSON')
    .action((id: string | undefined, flags: PinFlags, command: Command) => {
      if (id !== undefined && flags.expiring)
        throw new RewindowError('bad_request', 'Give an id or --expiring, not both.');
      if (id === undefined && flags.remove) throw new RewindowError('bad_request', '--remove needs an id.');
      return withApi(command, (api) => run(api, id, flags));
    });
}
