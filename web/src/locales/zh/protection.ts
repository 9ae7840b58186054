import type { protection as en } from '../en/protection.ts';
import type { Translation } from '../translation.ts';

export const protection: Translation<typeof en> = {
  title: '受保护的工作区',
  hint: 'Rewindow 会完整记录其中的每个轮次，智能体自行清理后也仍然保留。',
  protected: '已保护',
  protectedAt: '已保护，最近记录于 {{time}}',
  notProtected: '未保护',
  recordedAt: '最近记录于 {{time}}',
  notYetRecorded: '从下一个轮次起开始记录',
  onlyPinned: 'Rewindow 运行期间会固定它的轮次。开启保护后才能完整记录。',
  advice: '保护此工作区后，之后的轮次都会被完整记录。',
  kept: '由 Rewindow 保留',
  keptHint: '智能体已删除此会话，现在读取的是 Rewindow 自己的副本。',
  all: { title: '所有 git 项目', hint: '智能体工作过的任何仓库，包括以后新建的' },
  offer: {
    text: '智能体不记录 shell 做的改动，其余记录一个月后也会删除。Rewindow 可以全部记录并保留。',
    action_other: '保护 {{count, number}} 个工作区',
    dismiss: '不再提示',
  },
  actions: {
    protect: '保护',
    unprotect: '停止保护',
    protectAll: '全部保护',
    stop: '停止',
    stopAll: '全部停止',
    stopPinning: '停止固定',
    change: '更改',
    repair: '重新保护',
    details: '详情',
    showAll: '显示全部 {{total, number}} 个',
  },
  dialog: {
    titles: { protect: '保护', unprotect: '停止保护' },
    what: {
      protect:
        '每个轮次开始和结束时都会创建快照，Rewindow 未运行时也一样。快照与对话一起保存在 Rewindow 的数据目录中，不会向工作区写入任何内容。',
      unprotect: '之后的轮次不再记录。已记录的内容会保留，直到你在“存储”中清理这些会话。',
    },
    looking: '正在统计文件…',
    leftOut: {
      ignored: '不记录（已忽略）：',
      sensitive: '不记录（文件名像机密）：',
      'too-large': '不记录（超过 {{size}} MiB）：',
      unreadable: '不记录（无法读取）：',
    },
    more: '及另外 {{total, number}} 个',
    include: '另外记录',
    includeHint: '填写已忽略文件和机密文件的匹配模式，用逗号分隔。对话中包含智能体读过的所有内容，机密也不例外。',
    hook: {
      protect: '{{agent}} 会运行一个钩子，设置在 {{file}} 中',
      unprotect: '{{agent}} 的钩子会从 {{file}} 中移除',
    },
  },
  done: {
    protect: '已开启保护',
    unprotect: '已停止保护',
    oneMoreStep: '还有一步需要你来完成',
    restart: '请重启正在运行的智能体，让它加载钩子。',
  },
  problems: {
    failed: '无法记录 {{path}}。{{detail}}',
    missed: '{{detail}} 在 {{path}} 中工作时没有运行钩子。请重启它；如果 Node 的位置变了，请重新保护该工作区。',
    untrusted: '{{detail}} 在 {{path}} 中工作时没有运行钩子。{{consent}}',
    'no-hook': '{{path}} 中没有 {{detail}} 的钩子，它的轮次不会被记录。',
  },
};
