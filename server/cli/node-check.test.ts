import { expect, it } from 'vitest';
import { refuseFaultyNode } from './node-check.ts';

it('refuses only the Node releases that cannot delete files, and only on Windows', () => {
  for (const version of ['23.0.0', '24.2.0', '24.13.0']) {
    expect(() => refuseFaultyNode('win32', version)).toThrow('24.13.1');
    expect(() => refuseFaultyNode('linux', version)).not.toThrow();
  }
  for (const version of ['20.20.2', '22.12.0', '24.13.1', '24.16.0'])
    expect(() => refuseFaultyNode('win32', version)).not.toThrow();
});
