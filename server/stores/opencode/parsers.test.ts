import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textsOfPatch } from './logged-sides.ts';
import { Message, Part } from './records.ts';
import { TurnDraft } from './turn-draft.ts';

const text = fc
  .array(fc.constantFrom('a', '\n', '\r\n', '+', '-', '\\', '@@ ', ' ', '--- ', '中'))
  .map((it) => it.join(''));

test('a stored patch gives back both texts, and a cut one never throws', () => {
  fc.assert(
    fc.property(text, text, fc.nat(200), (before, after, cut) => {
      fc.pre(before !== after);
      const patch = createTwoFilesPatch('f', 'f', before, after, '', '', { context: Number.MAX_SAFE_INTEGER });
      expect(textsOfPatch(patch)).toEqual({ before, after });
      textsOfPatch(patch.slice(0, cut));
    }),
    { numRuns: 500 },
  );
});

test('records of any shape fold into a turn whose trees are object ids', () => {
  const any = fc.jsonValue({ maxDepth: 1 });
  const maybe = (fields: Record<string, fc.Arbitrary<unknown>>) =>
    fc.oneof(any, fc.record(fields, { requiredKeys: [] }));
  const state = maybe({
    status: fc.constant('completed'),
    input: maybe({ command: any, filePath: text, oldString: any, content: any }),
    metadata: maybe({ files: fc.array(maybe({ filePath: text, movePath: any })), filediff: any }),
  });
  const part = maybe({
    type: fc.constantFrom('tool', 'text', 'patch', 'step-start', 'step-finish', 'compaction'),
    tool: fc.constantFrom('bash', 'edit', 'write', 'apply_patch', 'task'),
    snapshot: fc.oneof(any, fc.constantFrom('', '../x', 'a'.repeat(40))),
    files: fc.oneof(any, fc.array(text)),
    state,
  });
  const session = { directory: '/w', version: '1.1.0', createdAtMs: 0 } as never;
  fc.assert(
    fc.property(fc.array(part), any, any, (values, time, path) => {
      const parts = values.map((value) => Part.safeParse(value).data);
      const message = Message.parse({ role: 'user', time, path, summary: time });
      const draft = new TurnDraft(
        session,
        'm',
        message,
        parts.filter((it) => it !== undefined),
      );
      draft.addStep('s', message, parts);
      const { locator, paths } = draft.finish();
      expect([undefined, 'a'.repeat(40)]).toContain(locator.before);
      expect(paths.filter((it) => !it.startsWith('/'))).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
