import { shortCommand } from '../../../domain/effects/shorten.ts';
import { ELISION } from '../../../domain/effects/words.ts';
import type { Action, Command, ShellDiff } from '../../evidence/turn-log.ts';
import { blocksOf, type Fields, fieldsOf, listOf, stringOf } from '../../support/json-fields.ts';
import type { Step } from '../scanning/activity.ts';
import { unpackStep } from '../scanning/packed-steps.ts';
import type { Turn } from '../scanning/turns.ts';
import { hunksOf, readEdit, readWholeText, rowAt } from './recorded-edit.ts';
import { replayable } from './replay.ts';

/** `paths` are the diff's own, in its order, with the spelling that the session uses. */
function diffOf(details: Fields, paths: string[] | undefined): ShellDiff | undefined {
  if (details.bashEditDiff === undefined) return undefined;
  const { files, changedFiles, moreFiles, createdFiles, deletedFiles } = fieldsOf(details.bashEditDiff);
  const shown = listOf(files).map(fieldsOf);
  const written = [...new Set([...listOf(changedFiles), ...shown.map(({ filePath }) => filePath)])].filter(
    (path) => typeof path === 'string',
  );
  return {
    paths: paths ?? [],
    isWhole: written.length >= shown.length + Number(moreFiles ?? 0),
    load(path) {
      const name = written[paths?.indexOf(path) ?? -1];
      const file = shown.find(({ filePath }) => filePath === name);
      return {
        created: file?.created === true || listOf(createdFiles).includes(name),
        deleted: file?.deleted === true || listOf(deletedFiles).includes(name),
        hunks: hunksOf(file?.hunks),
      };
    },
  };
}

/** The index holds a long command cut short. */
function wholeCommand(call: Fields, short: string): string {
  if (!short.includes(ELISION)) return short;
  const commands = blocksOf(call).flatMap(({ input }) => stringOf(fieldsOf(input).command) ?? []);
  return commands.find((command) => shortCommand(command) === short) ?? short;
}

function commandOf(transcript: string, turn: Turn, step: Step & { type: 'shell' }): Command {
  const call = rowAt(transcript, step, step.call);
  const details = () => fieldsOf(rowAt(transcript, step, step.result).toolUseResult);
  return {
    type: 'command',
    command: wholeCommand(call, step.command),
    folder: stringOf(call.cwd) ?? turn.locator.folder ?? '/',
    outcome() {
      if (step.inBackground || step.failed) return step.failed ? 'failed' : 'running';
      // A command that takes too long is sent to the background, and some exit codes are not reported as errors.
      const { backgroundTaskId, interrupted, returnCodeInterpretation } = details();
      return backgroundTaskId ? 'running' : interrupted || returnCodeInterpretation ? 'failed' : 'done';
    },
    diff: step.paths && diffOf(details(), step.paths),
  };
}

export function actionsOf(transcript: string, turn: Turn): Action[] {
  const { steps = [], folder = '/' } = turn.locator;
  return steps.map((packed): Action => {
    const step = unpackStep(packed, turn);
    const span = { fromMs: step.atMs, toMs: step.atMs + step.ms };
    switch (step.type) {
      case 'edit': {
        const load = () => replayable(readEdit(transcript, step));
        return { ...span, type: 'edit', path: step.path, bySubagent: step.log !== undefined, load };
      }
      case 'read':
        return { ...span, type: 'read', path: step.path, load: () => readWholeText(transcript, step) };
      case 'shell':
        return { ...span, ...commandOf(transcript, turn, step) };
      case 'hook':
        if (step.command === undefined) return { ...span, type: 'tool', path: step.path };
        return { ...span, type: 'command', command: step.command, folder, outcome: () => 'done', hookFor: step.path };
      default:
        return { ...span, ...step };
    }
  });
}
