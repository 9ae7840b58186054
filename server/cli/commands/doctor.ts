import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { adoptVault, type Finding, runCheckup } from '../../../shared/api/checkup.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { objectFindings } from '../../vault/findings.ts';
import { type PlaceFlags, placesOf } from '../places.ts';
import { printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

async function askForFindings(command: Command): Promise<Finding[]> {
  let findings: Finding[] = [];
  await withApi(command, async (api) => {
    if (command.opts().adoptVault) await api.call(adoptVault);
    ({ findings } = await api.call(runCheckup));
  });
  return findings;
}

/** With a data folder that will not open, the stores are read into a scratch one and the vault is read in place. */
async function findWithout(command: Command, refusal: string): Promise<Finding[]> {
  const { dataDir } = await placesOf(command.optsWithGlobals<PlaceFlags>());
  const { checkObjects } = await import('../../vault/objects.ts');
  const scratch = mkdtempSync(join(tmpdir(), 'rewindow-doctor-'));
  command.parent?.setOptionValue('dataDir', scratch);
  const found = await askForFindings(command).finally(() => rmSync(scratch, { recursive: true, force: true }));
  return [
    ...found.filter(({ area }) => area === 'stores'),
    { area: 'state', level: 'error', message: refusal },
    ...objectFindings(checkObjects({ dir: join(dataDir, 'vault') })),
  ];
}

function printFindings(findings: Finding[]): void {
  printTable(
    findings.flatMap(({ level, area, message, advice }) => [
      [level, area, message],
      ...(advice ? [['', '', `-> ${advice}`]] : []),
    ]),
  );
  if (findings.every(({ level }) => level === 'ok')) {
    printLine();
    printLine('Everything is in order.');
  }
}

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the stores, both databases, the vault and unfinished operations')
    .option('--adopt-vault', 'go on with a state.db that did not fill the vault, giving up what it does not know of')
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const findings = await askForFindings(command).catch((error) => {
        if (error instanceof RewindowError && error.code === 'cannot_start') return findWithout(command, error.message);
        throw error;
      });
      if (json) printJson({ findings });
      else printFindings(findings);
      if (findings.some(({ level }) => level === 'error')) process.exitCode = 1;
    });
}
