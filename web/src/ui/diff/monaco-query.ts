import { queryOptions } from '@tanstack/react-query';
import { language } from '../../lib/language.ts';

// A query rather than React.lazy, which holds a fallback on screen for 300 ms and cannot be retried.
export const monacoQuery = queryOptions({
  queryKey: ['monaco'],
  queryFn: async () => {
    // The file only sets a global, and must do so before Monaco loads.
    if (language === 'zh') await import('monaco-editor/nls/lang/zh-cn');
    return import('./monaco-views.tsx');
  },
  gcTime: Number.POSITIVE_INFINITY,
  structuralSharing: false,
});
