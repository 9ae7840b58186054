import { join, posix, win32 } from 'node:path';
import type { StoreAdapter } from '../store-adapter.ts';
import { continuing } from './continuing.ts';
import { listSessions, midTurnOf, type Place } from './listing.ts';
import { openSession } from './reader.ts';
import { scanSession } from './scan.ts';
import { usage } from './usage.ts';

const ONLY_CONVERSATIONS = {
  en: 'Codex keeps no checkpoints apart from its conversations, and forks point into those. To remove one, run "codex delete".',
  zh: 'Codex 除对话外不保存检查点，而且分叉会引用这些对话。如需删除，请运行“codex delete”。',
};

export const codex: StoreAdapter<Place, null, string> = {
  info: {
    source: 'codex',
    label: 'Codex',
    agent: 'Codex',
    rewindHint: {
      en: 'To take the conversation back too, press Esc twice in Codex and choose the prompt. That changes no files.',
      zh: '如需同时回退对话，请在 Codex 中按两次 Esc 并选择那条提示词。这不会改动任何文件。',
    },
    cleanupWarning: {
      en: 'Only Rewindow’s own snapshots go, and with them what the shell changed in these turns. Codex’s conversations stay.',
      zh: '只会清理 Rewindow 自己的快照，这些轮次中 shell 所做改动的记录也随之消失。Codex 的对话会保留。',
    },
    unsupported: { sessionCleanup: ONLY_CONVERSATIONS, retention: ONLY_CONVERSATIONS },
    options: [],
  },
  locate({ home, variables, platform }) {
    const rules = platform === 'win32' ? win32 : posix;
    return [variables.CODEX_HOME ? rules.resolve(variables.CODEX_HOME) : rules.join(home, '.codex')];
  },
  list: listSessions,
  scan: scanSession,
  open: openSession,
  midTurn: midTurnOf,
  resumeCommand: (nativeId) => ['codex', 'resume', nativeId],
  usage,
  continuing,
  hooks: {
    protocol: { events: { UserPromptSubmit: 'start', Stop: 'end' }, transcriptDepth: 5, companions: [] },
    settingsFile: (root) => join(root, 'hooks.json'),
    timeoutUnitMs: 1000,
    windowsShell: 'powershell',
    needsFolder: true,
    consent: {
      en: 'Codex runs a hook only once you trust it, which Rewindow leaves to you. Start Codex, and at "Hooks need review" trust the two that run hook.cjs; /hooks lists them too. Until then its turns are not recorded, nor are those of "codex exec".',
      zh: 'Codex 只运行你信任过的钩子，Rewindow 不会替你信任。请启动 Codex，在“Hooks need review”中信任运行 hook.cjs 的那两个钩子；也可以用 /hooks 查看。在此之前，它的轮次（包括“codex exec”）不会被记录。',
    },
  },
};
