import { expect, test } from 'vitest';
import { shellLineOf } from './shell-line.ts';

test.each([
  [['npm', 'test'], 'linux', undefined],
  [['npm ci && npm test'], 'linux', 'npm ci && npm test'],
  [['npm ci && npm test'], 'win32', 'npm ci && npm test'],
  [['npm', 'test'], 'win32', 'npm test'],
  [['C:\\Program Files\\node.exe', 'a&b', ''], 'win32', '"C:\\Program Files\\node.exe" "a&b" ""'],
  [['node', 'say "hi"', 'my dir\\'], 'win32', 'node "say ""hi""" "my dir\\\\"'],
] as const)('%j on %s is the line %j', (command, platform, line) => {
  expect(shellLineOf([...command], platform)).toBe(line);
});
