import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { listWorkspaces } from '../../../shared/api/history.ts';
import { pinCheckpoint, unpinCheckpoint } from '../../../shared/api/pins.ts';
import { type SearchQuery, search } from '../../../shared/api/search.ts';
import { type RunningApp, runningApp, testHome } from '../../testing/running-app.ts';

const hits = (app: RunningApp, q: string, query: Partial<SearchQuery> = {}) =>
  app.api.all(search, { query: { q, ...query } });
const headings = async (...args: Parameters<typeof hits>) => (await hits(...args)).map((hit) => hit.heading.text);

describe('search', () => {
  it('finds titles, prompts, paths and commands, and marks the words', async () => {
    const home = testHome();
    const blog = join(home.home, 'blog');
    mkdirSync(blog);
    await home.record('claude-code', '登录页改版', [
      { prompt: '修复登录', writes: { 'src/app.ts': '1', 'src/app.css': '2' } },
      { prompt: 'Migrate "users" AND NOT (admins*) 100%', commands: ['psql -f db/002_add.sql'] },
      { prompt: `${'filler '.repeat(300)}Привет CAFE\u0301 ${'filler '.repeat(300)}` },
    ]);
    const { turnIds } = await home.record(
      'dsh-dock',
      'Blog',
      [{ prompt: '登录 for the blog', writes: { 'a.md': '' } }],
      blog,
    );
    const app = await runningApp(home);
    const [first] = await app.timeline('登录页改版');

    expect(await headings(app, '登录', { kind: 'checkpoint' })).toEqual(['登录 for the blog', '修复登录']);
    expect(await hits(app, '改版')).toMatchObject([
      { sessionId: first?.sessionId, heading: { field: 'title', marks: [{ start: 3, end: 5 }] } },
    ]);
    for (const q of ['src/app.ts', 'SRC\\APP.TS', '.ts 修']) {
      expect(await hits(app, q)).toMatchObject([{ checkpointId: first?.id, path: join(home.workspace, 'src/app.ts') }]);
    }
    expect(await headings(app, 'ts')).toContain('修复登录');
    expect((await hits(app, 'psql users'))[0]?.excerpts).toEqual([
      { field: 'command', text: 'psql -f db/002_add.sql', marks: [{ start: 0, end: 4 }] },
    ]);
    const [deep] = await hits(app, 'привет café');
    expect(deep?.heading.text.length).toBeLessThan(300);
    expect(deep?.heading.marks.map(({ start, end }) => deep.heading.text.slice(start, end))).toEqual([
      'Привет',
      'CAFÉ',
    ]);

    for (const q of ['"users"', 'AND NOT', '(admins*)', '%', '"']) expect(await hits(app, q), q).toHaveLength(1);
    for (const q of ['users OR nothing', 'adm*', 'text:users', 'NEAR(a b)', 'us_rs', '^', '', ' \0 ']) {
      expect(await hits(app, q), q).toEqual([]);
    }
    await expect(hits(app, 'x'.repeat(501))).rejects.toThrow(/at most 500/);
    await expect(app.api.call(search, { query: { q: 'a', cursor: 'x' } })).rejects.toThrow(/cursor/);

    const params = { id: first?.id ?? '' };
    await app.api.call(pinCheckpoint, { params, body: { name: 'Golden', note: 'Shown to the 客户 on Friday' } });
    expect(await hits(app, '客户 修复')).toMatchObject([{ checkpointId: params.id, excerpts: [{ field: 'pin' }] }]);
    expect(await headings(app, 'golden')).toEqual(['修复登录']);
    await app.api.call(unpinCheckpoint, { params });
    expect(await hits(app, 'golden')).toEqual([]);

    const [latest] = await app.timeline('Blog');
    expect(latest?.nativeId).toBe(turnIds[0]);
    const workspaceId = (await app.api.all(listWorkspaces)).find(({ path }) => path === blog)?.id;
    for (const filter of [{ source: 'dsh-dock' }, { workspaceId }, { sinceMs: latest?.startedAtMs }]) {
      expect(await headings(app, '登录', filter)).toEqual(['登录 for the blog']);
    }
    expect(await headings(app, '登录', { untilMs: latest?.startedAtMs })).toEqual(['登录页改版', '修复登录']);
  });

  it('pages through exactly the prompts that hold the words, however short or old', async () => {
    const phrase = (most: number) =>
      fc.string({ unit: fc.constantFrom(...'税率登录Жж𠮷"*  '), minLength: 1, maxLength: most, size: 'max' });
    const prompts = fc.sample(phrase(8), { seed: 5, numRuns: 1200 }).map((text, index) => `${index} ${text}`.trim());
    const home = testHome();
    await home.record(
      'claude-code',
      'Many',
      prompts.map((prompt) => ({ prompt })),
    );
    const app = await runningApp(home);
    await fc.assert(
      fc.asyncProperty(
        phrase(4).filter((q) => q.trim() !== ''),
        async (q) => {
          const words = q.toLowerCase().split(' ');
          const expected = prompts.flatMap((prompt, index) =>
            words.every((word) => prompt.toLowerCase().includes(word)) ? [index + 1] : [],
          );
          expect((await hits(app, q, { limit: 300 })).map((hit) => hit.number)).toEqual(expected.reverse());
        },
      ),
      { seed: 5, numRuns: 40 },
    );
  });
});
