import { applyPatch, parsePatch, reversePatch } from 'diff';
import { objectIdOf } from '../../git/objects.ts';

export interface Texts {
  before?: string;
  after?: string;
}

/** The patch was stored without its last line ending, and without any blank lines of context before that. */
const ENDINGS = ['\n', '\r\n'].flatMap((end) => [0, 1, 2, 3].map((blanks) => end + ` ${end}`.repeat(blanks)));

function hunksOf(patch: string): ReturnType<typeof parsePatch> {
  try {
    return parsePatch(patch.slice(patch.search(/^@@ /m)));
  } catch {
    return [];
  }
}

/**
 * An ordinary git patch has too little context to spell out a file, but it names both blobs. So a text counts only
 * if it has that hash: the patch's own lines, one of `known`, or the patch applied to the other side.
 */
export function textsOfGitPatch(patch: string, known: string[], spell: (patch: string) => Texts | undefined): Texts {
  const [, beforeId, afterId] = /^index ([0-9a-f]{7,})\.\.([0-9a-f]{7,})/m.exec(patch) ?? [];
  if (!beforeId || !afterId) return {};
  const find = (id: string, texts: (string | false | undefined)[]) =>
    texts.find(
      (text): text is string => typeof text === 'string' && objectIdOf('blob', Buffer.from(text)).startsWith(id),
    );
  let [before, after] = [find(beforeId, known), find(afterId, known)];
  const asItIs = { autoConvertLineEndings: false };
  for (const whole of ENDINGS.map((ending) => patch + ending)) {
    const [hunks] = hunksOf(whole);
    if (!hunks) continue;
    const own = spell(whole);
    before ??= find(beforeId, [own?.before, after !== undefined && applyPatch(after, reversePatch(hunks), asItIs)]);
    after ??= find(afterId, [own?.after, before !== undefined && applyPatch(before, hunks, asItIs)]);
  }
  return { before, after };
}
