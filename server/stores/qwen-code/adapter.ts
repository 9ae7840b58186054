import { posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { continuing } from './continuing.ts';
import { type Place, settingsFileOf } from './layout.ts';
import { listSessions } from './listing.ts';
import { openSession } from './reader.ts';
import { planRemoval } from './removal.ts';
import { midTurnOf, scanSession } from './scan.ts';
import { settingsEditor } from './settings.ts';
import { usage } from './usage.ts';

export const qwenCode: StoreAdapter<Place, null, string> = {
  info: {
    source: 'qwen-code',
    label: 'Qwen Code',
    agent: 'Qwen Code',
    rewindHint: {
      en: 'To take the conversation back too, press Esc twice in Qwen Code and choose to restore only the conversation.',
      zh: '如需同时回退对话，请在 Qwen Code 中按两次 Esc，并选择仅恢复对话。',
    },
    cleanupWarning: {
      en: 'Qwen Code can no longer rewind the code of these turns. If asked to, it reports the edited files as failed and still deletes the new ones. The conversation stays and can be resumed.',
      zh: 'Qwen Code 将无法再回退这些轮次的代码。若仍执行回退，它会报告被编辑的文件恢复失败，但依然删除新建的文件。对话会保留，仍可继续。',
    },
    unsupported: {},
    options: [],
  },
  locate({ home, variables: { QWEN_HOME: named }, platform }) {
    const { join, resolve } = platform === 'win32' ? win32 : posix;
    return [named ? resolve(named.replace(/^~(?=$|[\\/])/, () => home)) : join(home, '.qwen')];
  },
  list: async (store, nowMs) => listSessions(store, nowMs),
  scan: async (_store, entry) => scanSession(entry),
  open: async (store, entry) => openSession(store, entry),
  midTurn: async (_store, entry, nowMs) => midTurnOf(entry, nowMs),
  resumeCommand: (nativeId) => ['qwen', '--resume', nativeId],
  usage,
  clean: { planRemoval: async (store, request) => planRemoval(store, request) },
  settings: settingsEditor,
  continuing,
  hooks: {
    protocol: {
      events: { UserPromptSubmit: 'start', Stop: 'end', SessionEnd: 'close' },
      transcriptDepth: 4,
      companions: ['../subagents/{session}'],
      backgroundField: 'background_tasks',
      promptField: 'prompt',
    },
    settingsFile: settingsFileOf,
    timeoutUnitMs: 1000,
    windowsShell: 'powershell',
    windowsFields: { shell: 'powershell' },
    needsFolder: true,
  },
};
