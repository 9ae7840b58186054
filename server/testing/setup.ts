import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

// No test may reach the real home folder, even through a default.
const home = mkdtempSync(join(tmpdir(), 'rewindow-no-home-'));
process.env.HOME = home;
process.env.USERPROFILE = home;
for (const name of ['CLAUDE_CONFIG_DIR', 'DSH_HOME', 'XDG_DATA_HOME', 'GEMINI_CLI_HOME', 'OPENCODE_DB', 'KILO_DB']) {
  delete process.env[name];
}
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 20_261_225 });
