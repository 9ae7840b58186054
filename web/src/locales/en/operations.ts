export const operations = {
  undo: 'Undo',
  undone: 'Undone',
  leftAfterAll_one: '{{count}} item had changed since the preview and was left. Activity has the details.',
  leftAfterAll_other: '{{count}} items had changed since the preview and were left. Activity has the details.',
};
