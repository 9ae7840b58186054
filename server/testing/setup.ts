import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { homeVariables, LEADS_ELSEWHERE } from './environment.ts';

// No test may reach the real home folder, even through a default.
const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'rewindow-no-home-')));
Object.assign(process.env, homeVariables(home));
for (const name of Object.keys(process.env)) if (LEADS_ELSEWHERE.test(name)) delete process.env[name];
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 10 }));

// Tests compare the modes of files that they, git and the product have made.
process.umask(0o022);

fc.configureGlobal({ seed: 20_261_225 });
