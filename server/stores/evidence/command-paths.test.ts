import { expect, test } from 'vitest';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { CommandPaths } from './command-paths.ts';

const FILES = ['a.js', 'b.js', 'src/a.js', 'src/c.css'];

test.each([
  ['node a.js && pytest . && cat b.js', []],
  ['prettier --check . ; black --check src; sed -n 1p a.js', []],
  ['node a.js > b.js', ['b.js']],
  ["sed -i '' s/x/y/ a.js", ['a.js']],
  ['cd src && sed -i s/x/y/ *.js', ['src/a.js']],
  ['rm *.js', ['a.js', 'b.js']],
  ['rm **/a.js', ['a.js', 'src/a.js']],
  ['find src -name x -exec rm {} +', ['src/a.js', 'src/c.css']],
  ['f=b.js; echo x > "$f"', ['b.js']],
  ['(cd src && rm a.js); rm b.js', ['b.js', 'src/a.js']],
  ['git -C src checkout -- a.js', ['src/a.js']],
  ['git stash', FILES],
  ['prettier --write "src/**/*.js"', ['src/a.js']],
  ['git checkout -- "*.css"', ['src/c.css']],
  ['pnpm prettier --write b.js; black -l 100 a.js', ['a.js', 'b.js']],
  ['npm test -- -t "fix format"; perl -Mstrict run.pl a.js', []],
  ['cd /tmp && ls | xargs rm; git -C /other stash', []],
  ['npx prettier --write .', FILES],
  ['rm -r src ../b.js', ['src/a.js', 'src/c.css']],
  ['cp src/a.js .', ['a.js']],
  ['git mv a.js b.js', ['a.js', 'b.js']],
])('%s is known to write %j', (command, written) => {
  const paths = new CommandPaths('/w', [{ command }]);
  expect(FILES.filter((file) => paths.writes(file))).toEqual(written);
});

test('a command is a gap unless every file that it names is listed, or lies elsewhere', () => {
  const commands = ['sed -i s/a/b/ a.js', 'mv a.js b.js', 'ls > /tmp/out && git commit -am x', 'make', 'rm .git/lock'];
  const paths = new CommandPaths(
    '/w',
    commands.map((command) => ({ command })),
  );
  expect(paths.gapsBeside([resolveRecorded('/w', 'a.js')])).toEqual([
    { reason: 'writing-command', command: 'mv a.js b.js' },
    { reason: 'unknown-command', command: 'make' },
  ]);
});

test('commands name the files that they may write or remove', () => {
  const commands = [
    "cat a.ts > b.ts && sed -i 's/x/y/' '说 明.md'",
    'rm -r . && cd src; rm -r old ../../outside',
    'echo ${',
  ];
  const paths = new CommandPaths(
    '/w',
    commands.map((command) => ({ command })),
  );
  const all = ['a.ts', 'b.ts', '说 明.md', 'src/old/x.ts', 'src/older', 'outside'];
  expect(all.filter((path) => paths.mayWrite(path))).toEqual(['b.ts', '说 明.md', 'src/old/x.ts']);
  expect(['b.ts', 'src/old/x.ts'].filter((path) => paths.removes(path))).toEqual(['src/old/x.ts']);
});
