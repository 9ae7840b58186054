import { expect, it } from 'vitest';
import { homeVariables, LEADS_ELSEWHERE } from '../testing/environment.ts';
import { adapters } from './registry.ts';

it.each([
  [
    { platform: 'linux', home: '/home/dev', variables: {} },
    [
      '/home/dev/.claude',
      '/home/dev/.dsh',
      '/home/dev/.local/share/opencode',
      '/home/dev/.gemini',
      '/home/dev/.cline/data',
      '/home/dev/.local/share/kilo',
      '/home/dev/.codex',
      '/home/dev/.qwen',
    ],
  ],
  [
    { platform: 'darwin', home: '/Users/dev', variables: {} },
    [
      '/Users/dev/.claude',
      '/Users/dev/.dsh',
      '/Users/dev/.local/share/opencode',
      '/Users/dev/.gemini',
      '/Users/dev/.cache/.gemini',
      '/Users/dev/.cline/data',
      '/Users/dev/.local/share/kilo',
      '/Users/dev/.codex',
      '/Users/dev/.qwen',
    ],
  ],
  [
    { platform: 'win32', home: 'C:\\用户', variables: {} },
    [
      'C:\\用户\\.claude',
      'C:\\用户\\.dsh',
      'C:\\用户\\.local\\share\\opencode',
      'C:\\用户\\.gemini',
      'C:\\用户\\.cline\\data',
      'C:\\用户\\.local\\share\\kilo',
      'C:\\用户\\.codex',
      'C:\\用户\\.qwen',
    ],
  ],
  [
    {
      platform: 'win32',
      home: 'C:\\dev',
      variables: { CLAUDE_CONFIG_DIR: 'D:/cc/', DSH_HOME: '~\\d', XDG_DATA_HOME: 'E:\\data', GEMINI_CLI_HOME: 'F:\\' },
    },
    [
      'D:\\cc',
      'C:\\dev\\d',
      'E:\\data\\opencode',
      'F:\\.gemini',
      'C:\\dev\\.cline\\data',
      'E:\\data\\kilo',
      'C:\\dev\\.codex',
      'C:\\dev\\.qwen',
    ],
  ],
  [
    {
      platform: 'linux',
      home: '/h',
      variables: { CLAUDE_CONFIG_DIR: '', DSH_HOME: '', XDG_DATA_HOME: '', GEMINI_CLI_HOME: '' },
    },
    [
      '/h/.claude',
      '/h/.dsh',
      '/h/.local/share/opencode',
      '/h/.gemini',
      '/h/.cline/data',
      '/h/.local/share/kilo',
      '/h/.codex',
      '/h/.qwen',
    ],
  ],
])('finds the agents of %j', (machine, roots) => {
  expect([...new Set(adapters.flatMap((adapter) => adapter.locate(machine)))]).toEqual(roots);
});

it('honours no variable that the tests leave set', () => {
  const asked: string[] = [];
  const variables = new Proxy({}, { get: (_, name) => void asked.push(String(name)) });
  for (const adapter of adapters) {
    for (const platform of ['linux', 'darwin', 'win32'] as const) {
      adapter.locate({ home: '/h', variables, platform });
      adapter.defaultOptions?.({ home: '/h', variables, platform });
    }
  }
  expect(asked).toContain('CLAUDE_CONFIG_DIR');
  expect(asked.filter((name) => !LEADS_ELSEWHERE.test(name) && !(name in homeVariables('/h')))).toEqual([]);
});
