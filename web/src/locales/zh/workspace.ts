import type { workspace as en } from '../en/workspace.ts';
import type { Translation } from '../translation.ts';

export const workspace: Translation<typeof en> = {
  description: '一个项目里的所有改动，不论出自哪个会话',
  none: '还没有智能体在任何目录中工作过',
  span: '时间范围',
  spans: { today: '今天', commit: '上次提交以来', range: '自选范围' },
  since: '从',
  until: '到',
  turns: '轮次',
  noTurns: '这段时间内没有轮次',
  takeBack: '把工作区回退到这一轮之前',
  restoreFile: '把此文件恢复到这些提示词之前',
  prompts: '改动了此文件的提示词',
  earlierPrompts_other: '更早的 {{count, number}} 条提示词',
  checked: '已与 git 核对',
  unchecked: '仅含各轮记录的改动',
  show: '要显示的文件',
  filters: { all: '全部', deleted: '已删除 {{total, number}}', unexplained: '来源不明 {{total, number}}' },
  unexplained: { whole: '不属于任何一轮', part: '另有轮次之外的改动' },
  unexplainedHints: {
    whole: '没有哪一轮能解释这处改动。它来自手动编辑，或未被记录的命令。',
    part: '除了这些提示词，还有别的操作改动过此文件。',
  },
  earlier_other: '更早的轮次还留下 {{count, number}} 个未提交的文件。',
  noChanges: '这段时间内没有改动',
  allCommitted: '所有改动都已提交',
};
