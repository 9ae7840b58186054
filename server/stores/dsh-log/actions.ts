import { resolveRecorded } from '../../domain/recorded-path.ts';
import { existedBy, readCall } from '../dsh/tool-calls.ts';
import type { Action, Outcome } from '../evidence/turn-log.ts';
import { stringOf } from '../support/json-fields.ts';
import type { Call } from './calls.ts';
import { editOf, type JoinLines, linesRead } from './file-tools.ts';

const BAD_END = /^\[(?:exit code: |killed by signal: |timed out after |sandbox: )/m;

export interface Reading {
  keepsShell: boolean;
  joinerOf(path: string, atMs: number): JoinLines;
}

function outcomeOf({ name, input, result }: Call, { keepsShell }: Reading): Outcome {
  if (input.run_in_background === true || name === 'terminal_send') return 'running';
  if (!result || result.failed || BAD_END.test(result.text)) return 'failed';
  // PowerShell is read as if it were sh, which names the files but need not give their bytes.
  return name === 'bash' && !keepsShell ? 'done' : 'ended';
}

/** What one call did, in the words of the shared evidence. */
export function actionsOf(call: Call, reading: Reading): Action[] {
  const { name, input, cwd, fromMs, toMs, result, bySubagent } = call;
  const span = { fromMs, toMs };
  if (name === '' || cwd === '') return [{ ...span, type: 'lost' }];
  if (name === 'read' && result) {
    const path = resolveRecorded(cwd, stringOf(input.file_path) ?? '');
    const load = () => {
      const lines = linesRead(result);
      return lines && reading.joinerOf(path, fromMs)(lines);
    };
    return [{ ...span, type: 'read', path, load }];
  }
  const tool = readCall({ name, arguments: input });
  if (tool.kind === 'harmless') return [];
  if (tool.kind === 'shell') {
    const folder = resolveRecorded(cwd, stringOf(input.workdir) ?? '.');
    return [{ ...span, type: 'command', command: tool.command, folder, outcome: () => outcomeOf(call, reading) }];
  }
  if (tool.kind !== 'file') return [{ ...span, type: 'tool', name }];
  const path = resolveRecorded(cwd, tool.path);
  if (!result) return [{ ...span, type: 'tool', name, path }];
  if (result.failed) return [];
  const created = (tool.existed ?? existedBy(result.text)) === false;
  const load = () => editOf(name, tool.edit, created, result, reading.joinerOf(path, fromMs));
  return [{ ...span, type: 'edit', path, bySubagent, load }];
}
