import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinCheckpoint, unpinCheckpoint } from '../../../shared/api/pins.ts';
import { DockWriter } from '../../stores/dsh-dock/dock-writer.ts';
import { writeDated } from '../../stores/support/building.ts';
import { recordedFile } from '../../testing/recordings.ts';
import { testHome } from '../../testing/running-app.ts';
import { restoring } from './testing/restoring.ts';

// Sequences with the outcomes that the plugin's own code gave.
const { initial, cases } = JSON.parse(readFileSync(recordedFile('formats', 'dsh-dock-chain-cases.json'), 'utf8'));

const contentOf = (value) => (value?.bytes ? value.repeat.repeat(value.bytes) : (value?.text ?? value));
const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

function filesIn(workspace) {
  const files = {};
  for (const entry of readdirSync(workspace, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isDirectory()) continue;
    const text = readFileSync(path, 'utf8');
    const mode = (lstatSync(path).mode & 0o777).toString(8);
    let value = mode === '644' ? text : { text, mode };
    if (text.length > 1000) value = { repeat: text[0], bytes: text.length };
    files[relative(workspace, path)] = entry.isSymbolicLink() ? { symlink: readlinkSync(path) } : value;
  }
  return files;
}

async function replay(steps) {
  const place = testHome(initial);
  const { home, workspace, tick } = place;
  const writers = {};
  const numbers = { A: [], B: [] };
  for (const title of ['A', 'B']) {
    writers[title] = await DockWriter.start(home, { uuid: randomUUID(), title, workspace, atMs: tick() });
  }
  const app = await restoring(place);
  const recordOf = (session, turn) =>
    existsSync(writers[session].recordFile(turn)) &&
    JSON.parse(readFileSync(writers[session].recordFile(turn), 'utf8'));
  const records = () =>
    Object.entries(numbers).flatMap(([session, turns]) =>
      turns.map((turn) => [`${session}:${turn}`, recordOf(session, turn)]).filter(([, record]) => record),
    );
  const idOf = (session, turn) => app.idOf(turn, session);

  function edit(writes) {
    for (const [name, value] of Object.entries(writes)) {
      const path = join(workspace, name);
      if (value?.symlink) {
        rmSync(path);
        symlinkSync(value.symlink, path);
      } else writeDated(path, contentOf(value), tick());
      if (value?.mode) chmodSync(path, value.mode);
    }
  }

  async function restore({ op: kind, session, turn }) {
    const plan = await app.plan(kind, 0, { checkpointId: await idOf(session, turn) }).catch((error) => error);
    if (plan.code === 'not_found' || plan.blockers[0]?.code === 'no-changes') return { result: 'not-found' };
    const [blocker] = plan.blockers;
    if (!blocker) return app.apply(plan).then(() => ({ result: 'ok' }));
    await expect(app.apply(plan)).rejects.toMatchObject({ code: 'plan_blocked' });
    const other = blocker.checkpointId && app.services.history.turns.get(blocker.checkpointId);
    return {
      result: blocker.code,
      path: blocker.path && relative(workspace, blocker.path),
      blocking_turn: other?.number,
      blocking_session: other?.session.title,
    };
  }

  const operations = {
    edit: ({ writes }) => edit(writes),
    end_turn: ({ session, turn }) => writers[session].endTurn(turn, tick()),
    drop_blob: ({ content }) => writers.A.dropBlob(content),
    clean: ({ session, keep }) => writers[session].clean(keep, tick()),
    turn({ session, turn, writes: { '.env': secret, ...writes }, leave_open: leaveOpen, v1 }) {
      if (secret) edit({ '.env': secret });
      const withModes = Object.entries(writes).filter(([, value]) => value?.mode);
      const modes = mapValues(Object.fromEntries(withModes), ({ mode }) => Number.parseInt(mode, 8));
      const script = { turn, prompt: `Turn ${turn}`, atMs: tick(), external: [], modes, leaveOpen, v1 };
      writers[session].turn({ ...script, writes: mapValues(writes, contentOf) });
      numbers[session].push(turn);
    },
    // A pin here is a copy, which succeeds even where the plugin refuses its flag. The flag has to match.
    async pin({ session, turn }) {
      const record = recordOf(session, turn);
      if (!record) return;
      await app.api.call(record.pinned ? unpinCheckpoint : pinCheckpoint, {
        params: { id: await idOf(session, turn) },
      });
    },
    // The plugin's banner redoes the turns of the last revert one by one, from the records that we wrote.
    async redo_batch({ session }) {
      const batch = records().filter(([, record]) => record.revertBatch);
      let redone = 0;
      for (const [, { turn, revertBatch, revertTarget }] of batch) {
        expect([revertBatch, revertTarget]).toEqual([expect.stringMatching(/^rv-\d+-[0-9a-z]{6}$/), 1]);
        if ((await restore({ op: 'redo', session, turn })).result !== 'ok') break;
        redone++;
      }
      return { result: redone > 0 && redone === batch.length ? 'ok' : 'refused', redone };
    },
  };

  for (const [position, step] of steps.entries()) {
    const { files, statuses, pinned = [], cleaned = [], ...outcome } = step.expect;
    const where = `step ${position + 1}: ${step.op} ${step.session ?? ''}${step.turn ?? ''}`;
    if (step.op !== 'turn' && steps[position - 1]?.op === 'turn') await app.services.indexer.refresh();
    const found = await (operations[step.op] ?? restore)(step);
    if (found) expect(found, where).toMatchObject(outcome);
    const flagged = (flag) => records().flatMap(([name, record]) => (record[flag] ? name : []));
    expect(
      {
        files: filesIn(workspace),
        statuses: mapValues(Object.fromEntries(records()), ({ status }) => status.replace('sealed', 'active')),
        pinned: flagged('pinned'),
        cleaned: flagged('contentRemoved'),
      },
      where,
    ).toEqual({ files, statuses, pinned, cleaned });
  }
}

describe.skipIf(process.platform === 'win32')("the dock plugin's own sequences", () => {
  test('are all there', () => expect(cases).toHaveLength(35));
  for (const { name, steps } of cases) test(name, () => replay(steps));
});
