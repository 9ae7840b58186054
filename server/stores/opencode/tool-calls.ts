import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Part } from './records.ts';

/** MCP tools are named `<server>_<tool>` with no marker, so the rule is: whatever OpenCode does not ship. */
const OWN_TOOLS = new Set(
  `apply_patch batch codesearch edit glob grep invalid list lsp multiedit patch plan_enter plan_exit question read
  skill task todoread todowrite webfetch websearch write`.split(/\s+/),
);

const SHELL_TOOLS = new Set(['bash', 'shell', 'background_process']);

/** What one call of a file tool says about one file. Null is absent; left out is not said. */
export interface FileCall {
  path: string;
  existed?: boolean;
  before?: string;
  after?: string | null;
  edit?: { from: string; to: string; everywhere: boolean };
}

/** A call that failed may have run all the same, unless it was refused. */
function ran({ type, state }: Part): boolean {
  if (type !== 'tool' || state?.status === 'pending') return false;
  return !/rejected permission|prevents you from using/.test(state?.error ?? '');
}

export function commandOf(part: Part): string | undefined {
  return ran(part) && SHELL_TOOLS.has(part.tool ?? '') ? part.state?.input?.command : undefined;
}

export function outsideToolOf(part: Part): string | undefined {
  return ran(part) && part.tool && !OWN_TOOLS.has(part.tool) && !SHELL_TOOLS.has(part.tool) ? part.tool : undefined;
}

export const isSubagentCall = (part: Part): boolean => ran(part) && part.tool === 'task';

/** It may have changed files without naming them. */
export const isOpaque = (part: Part): boolean =>
  Boolean(commandOf(part) || outsideToolOf(part) || isSubagentCall(part));

export function fileCallsOf({ tool, state }: Part, cwd: string): FileCall[] {
  if (state?.status !== 'completed') return [];
  const { input = {}, metadata = {} } = state;
  if (tool === 'apply_patch') {
    return (metadata.files ?? []).flatMap(({ filePath, type, movePath, before, after }): FileCall[] => {
      const source = {
        path: resolveRecorded(cwd, filePath),
        existed: type === undefined ? undefined : type !== 'add',
        before,
      };
      if (movePath)
        return [
          { ...source, after: null },
          { path: resolveRecorded(cwd, movePath), after },
        ];
      return [{ ...source, after: type === 'delete' ? null : after }];
    });
  }
  if (!input.filePath) return [];
  const path = resolveRecorded(cwd, input.filePath);
  if (tool === 'write') return [{ path, existed: metadata.exists, after: input.content }];
  if (tool === 'multiedit') return [{ path }];
  if (tool !== 'edit') return [];
  const { oldString: from, newString: to, replaceAll: everywhere = false } = input;
  if (from === '') return [{ path, after: to }];
  const edit = from === undefined || to === undefined ? undefined : { from, to, everywhere };
  return [{ path, existed: true, edit, ...metadata.filediff }];
}
