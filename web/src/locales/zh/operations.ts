import type { operations as english } from '../en/operations.ts';
import type { Translation } from '../translation.ts';

export const operations: Translation<typeof english> = {
  undo: '撤销',
  undone: '已撤销',
  leftAfterAll_other: '有 {{count}} 项在预览后发生了变化，已保留。详情见“活动”。',
};
