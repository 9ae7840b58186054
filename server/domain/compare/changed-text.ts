import type { Excerpt } from '../../../shared/api/search.ts';
import { excerptAround, literal } from '../search-terms.ts';

/** The line where a change added or removed the text. Moving it within the file is neither. */
export function changedText(sought: string, beforeText: string, afterText: string): Excerpt | undefined {
  const folded = (text: string): string => text.normalize().replaceAll('\r\n', '\n');
  const pattern = new RegExp(literal(folded(sought)), sought === sought.toLowerCase() ? 'giu' : 'gu');
  const linesWith = (text: string): string[] => {
    let [start, end, line] = [0, -1, ''];
    return Array.from(text.matchAll(pattern), ({ index, 0: found }) => {
      if (index + found.length > end) {
        start = index === 0 ? 0 : text.lastIndexOf('\n', index - 1) + 1;
        end = text.indexOf('\n', index + found.length);
        if (end < 0) end = text.length;
        line = text.slice(start, end);
      }
      return line;
    });
  };
  const [before, after] = [linesWith(folded(beforeText)), linesWith(folded(afterText))];
  if (before.length === after.length) return undefined;
  const isAdded = after.length > before.length;
  const [more, fewer] = isAdded ? [after, new Set(before)] : [before, new Set(after)];
  const line = more.find((each) => !fewer.has(each)) ?? more[0] ?? '';
  return { field: isAdded ? 'added' : 'removed', ...excerptAround(line, pattern, sought.length) };
}
