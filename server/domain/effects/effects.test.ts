import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Effect } from '../../../shared/effects.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { FileChange } from '../../../shared/model.ts';
import { effectsOf } from './effects.ts';
import { shortCommand } from './shorten.ts';

const effects = (...commands: string[]) => effectsOf({ commands }, []);
const summary = (command: string) => effects(command).map(({ topic, label }) => `${topic}: ${label}`);

describe('shell commands', () => {
  test.each([
    ['psql "$DATABASE_URL" -f db/002.sql', 'database: psql'],
    ['PGPASSWORD=x sudo -u postgres psql -c "drop table t"', 'database: psql'],
    ['npx -y prisma@latest migrate dev', 'database: prisma@latest migrate'],
    ['pnpm exec drizzle-kit push', 'database: drizzle-kit push'],
    ['npm run db:migrate', 'database: npm run db:migrate'],
    ['uv run python manage.py migrate', 'database: python manage.py migrate'],
    ['docker compose exec -T db psql -U app', 'database: docker compose'],
    ['cat dump.sql | /usr/bin/mysql shop', 'database: mysql'],
    ['echo $(redis-cli flushall)', 'database: redis-cli'],
    ['cd web && pnpm --filter shop add zod', 'dependencies: pnpm add'],
    ['env CI=1 timeout 60 npm ci 2>&1 | tail -5', 'dependencies: npm ci'],
    ['python3 -m pip install requests', 'dependencies: pip install'],
    ['git -C ../shop push origin main', 'git: git push'],
    ['bash -lc "git reset --hard HEAD~1"', 'git: git reset'],
    ['git branch -D old', 'git: git branch'],
    ['for b in a b; do git tag "$b"; done', 'git: git tag'],
    ['sh <<EOF\ngit stash\nEOF', 'git: git stash'],
    ['curl -X POST https://example.test/hook', 'network: curl'],
    ['./scripts/deploy.sh production', 'network: deploy.sh'],
    ['kubectl -n shop apply -f k8s', 'network: kubectl'],
    ['docker compose -f dev.yml up -d', 'process: docker compose up'],
    ['lsof -ti :3000 | xargs -n 1 kill', 'process: kill'],
    ['node server.js &', 'process: node'],
    ['export API_URL=http://localhost', 'environment: export'],
    ["echo 'alias k=kubectl' >> ~/.zshrc", 'environment: >> ~/.zshrc'],
    ['sed -i s/a/b/ ~/.bashrc', 'environment: sed'],
    ['sed -Ei s/a/b/ src/a.ts', 'files: sed'],
    ["cat > notes.md <<'EOF'\ngit push\nEOF", 'files: > notes.md'],
    ['{ ls; pwd; } > out.txt', 'files: > out.txt'],
    ['find . -name "*.log" -exec rm {} \\;', 'files: rm'],
    ['find . -name "*.log" -delete', 'files: find'],
    ['Remove-Item -Recurse dist', 'files: Remove-Item'],
    ['npm run build', 'check: npm run build'],
    ['pnpm test -- --run', 'check: pnpm test'],
    ['npx tsc --noEmit', 'check: tsc'],
    ['python -m pytest -q', 'check: pytest'],
    ['cargo clippy', 'check: cargo clippy'],
    ['./gradlew build', 'check: gradlew'],
    ['black --check .', 'check: black'],
    ['node test/smoke.js', 'check: node'],
    ['npm run format:check', 'check: npm run format:check'],
    ['npm run lint -- --fix', 'files: npm run lint'],
    ['cargo fmt', 'files: cargo fmt'],
    ['npm run build:deploy', 'network: npm run build:deploy'],
    ['git config user.name Dev', 'git: git config'],
    ['frobnicate --help', 'other: frobnicate'],
    ['./scripts/test', 'other: test'],
    ['$TOOL run', 'other: $TOOL'],
    ['constructor x', 'other: constructor'],
    ['awk \'{ system("rm " $1) }\' list', 'other: awk'],
    ['echo "never closed', 'other: echo'],
  ])('%j is %s', (command, expected) => {
    expect(summary(command)).toEqual([expected]);
  });

  test.each([
    'ls -la && cat package.json | jq .name',
    'git status --short; git --no-pager log -5; git branch -a; git stash list',
    'grep -rn "git push" . 2>/dev/null | head',
    'echo "psql -c drop" >&2',
    "cat <<'EOF'\nrm -rf $(pwd)\nEOF",
    'sed -n 1,20p src/cart.ts',
    'find src -name "*.ts" -exec wc -l {} +',
    'if [ -f a ]; then cat a; fi',
    'docker ps; kubectl -n shop get pods; pnpm list; psql --version; command -v psql; env',
    'git -C /srv/shop remote -v; git -C .. branch --show-current; git config user.name; git tag -l "v*"',
    'npm list -g left-pad; systemctl list-units; frobnicate --version; go version; node -v',
    '# only a comment',
  ])('%j folds away', (command) => {
    expect(effects(command)).toEqual([]);
  });

  test('gives each part of a line its own kind, text and next step', () => {
    expect(effects('cd db && psql -f 002.sql && pnpm add zod', 'pnpm add zod')).toEqual([
      { kind: 'database', topic: 'database', command: 'psql -f 002.sql', label: 'psql' },
      {
        kind: 'dependencies',
        topic: 'dependencies',
        command: 'pnpm add zod',
        label: 'pnpm add',
        nextStep: 'pnpm install',
      },
    ]);
  });

  test('keeps the here-document with the command that reads it', () => {
    expect(effects('psql shop <<SQL && echo done\ndrop table orders;\nSQL')[0]?.command).toBe(
      'psql shop <<SQL\ndrop table orders;\nSQL',
    );
  });

  test.each([
    ['a here-document', `cat > /dev/null <<'END'\n${'git tag notes\n'.repeat(2000)}END`],
    ['a quoted text', `echo "${'a \\" b '.repeat(5000)}"`],
    ['thousands of commands', 'ls some/folder\n'.repeat(2000).trim()],
  ])('a command that is cut short for %s keeps what follows', (_, bulk) => {
    const short = shortCommand(`${bulk}\ngit push && psql -c "drop table carts"`);
    expect(short.length).toBeLessThanOrEqual(LIMITS.commandChars);
    expect(summary(short)).toEqual(['git: git push', 'database: psql']);
  });

  test('reads any text without failing, and never calls deep nesting harmless', () => {
    const piece = fc.constantFrom(
      'sudo ',
      'bash -c ',
      'git ',
      '$(',
      ')',
      '`',
      '"',
      "'",
      '<<E\n',
      '|',
      '&',
      '>',
      '\\',
      '销',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        Effect.array().parse(effects(pieces.join('')));
      }),
      { seed: 4, numRuns: 300 },
    );
    for (const line of [`${'sudo '.repeat(30)}ls`, `${'eval '.repeat(30)}ls`, `${'$('.repeat(5000)}rm a`]) {
      expect(effects(line)).not.toEqual([]);
    }
  });
});

test('lists outside tools, subagent edits, and shell changes that cannot be taken back', () => {
  const absent = { state: 'absent', certainty: 'exact' } as const;
  const unknown = { state: 'unknown', reason: 'shell-only' } as const;
  const file = (displayPath: string, more: Partial<FileChange>): FileChange => ({
    path: `/shop/${displayPath}`,
    displayPath,
    before: absent,
    after: unknown,
    lines: null,
    sensitive: false,
    ...more,
  });
  const found = effectsOf(
    {
      commands: [
        'rm ./known.txt',
        'sed -i s/a/b/ known.txt',
        'mkdir -p src',
        'cd src && mv log.ts ../known.txt',
        'rm /shop/known.txt lost.txt',
      ],
      outsideTools: ['mcp__linear__create_issue'],
    },
    [
      file('src/log.ts', { changedBy: 'subagent' }),
      file('lost.txt', { changedBy: 'shell', before: unknown }),
      file('known.txt', { changedBy: 'shell' }),
    ],
  );
  expect(found.map(({ kind, topic, label }) => [kind, topic, label])).toEqual([
    ['files', 'files', 'rm'],
    ['other', 'outside-tool', 'linear: create_issue'],
    ['files', 'subagent-edit', 'log.ts'],
    ['files', 'shell-file', 'lost.txt'],
  ]);
});
