import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { claudeHome, Scene } from './scene.ts';

const KEYS = ['a.txt', 'src/b.ts', '说明.md'];
/** Text that looks like the structure around it. */
const PIECES = ['"', '\\', ',', '\n', '}]},"uuid":"x"', '],"stop_reason":', '{"parentUuid":', '汉', '\u2028', 'word '];
const ACTS = `edit edit edit write read image shell shellEdit failedEdit twoResults background thinking mcp
  subagent attachment append move test hook typed`.split(/\s+/);
const OPENINGS = ['', '', '', '', '', 'handEdit', 'rewind', 'compact', 'command', 'title', 'cd'];

const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const act = fc.record({ kind: fc.constantFrom(...ACTS), key: fc.constantFrom(...KEYS), text });
export const sessionScript = fc.array(
  fc.record({ opening: fc.constantFrom(...OPENINGS), text, acts: fc.array(act, { maxLength: 4 }) }),
  { minLength: 1, maxLength: 8, size: 'max' },
);
type ValueOf<Source> = Source extends fc.Arbitrary<infer Value> ? Value : never;

function perform(scene: Scene, { kind, key, text }: ValueOf<typeof act>): void {
  const file_path = scene.pathOf(key);
  const fresh = `${scene.hex(8)}${text}`;
  const edit = (by: Scene) => by.edit(key, readFileSync(file_path, 'utf8').slice(0, 8), fresh);
  const shellResult = (command: string) => ({ tool_use_id: scene.call('Bash', { command }), type: 'tool_result' });
  const source = { type: 'base64', data: 'AAAA', media_type: 'image/png' };
  const acts: Record<string, () => unknown> = {
    edit: () => edit(scene),
    write: () => scene.write(key, fresh),
    read: () => scene.read(key),
    append: () => scene.shell(`echo more >> ${key}`, { [key]: `${readFileSync(file_path, 'utf8')}more\n` }),
    move() {
      const content = readFileSync(file_path, 'utf8');
      scene.shell(`mv ${key} moved.txt && echo replaced > ${key}`, { [key]: 'replaced\n', 'moved.txt': content });
    },
    test: () => scene.shell('npm test'),
    hook() {
      edit(scene);
      scene.chain({ attachment: { type: 'hook_success', hookEvent: 'PostToolUse' }, type: 'attachment' });
      scene.change(key, `${scene.hex(8)} formatted`, scene.lastRowAtMs);
    },
    typed() {
      scene.row({ type: 'queue-operation', operation: 'enqueue', content: text });
      scene.row({ type: 'queue-operation', operation: 'remove' });
    },
    image: () => scene.result(scene.call('Read', { file_path }), [{ type: 'image', source }], { type: 'image' }),
    shell: () => scene.bash(text, text),
    shellEdit: () => scene.shell(text, { [key]: fresh }, text ? {} : { bashEditDiff: { changedFiles: [file_path] } }),
    failedEdit() {
      const callId = scene.call('Edit', { file_path, old_string: text, new_string: '' });
      scene.result(callId, text, { filePath: file_path }, { is_error: true, note: text });
    },
    twoResults() {
      const blocks = [shellResult('one'), shellResult('two')].map((block) => ({ ...block, content: text }));
      scene.user(blocks, { toolUseResult: { stdout: text }, sourceToolAssistantUUID: scene.leaf });
    },
    background: () => scene.result(scene.call('Bash', { command: text, run_in_background: true }), '', { stdout: '' }),
    thinking: () => scene.assistant({ type: 'thinking', thinking: text, signature: 'abc' }),
    mcp: () => scene.result(scene.call('mcp__db__query', { command: text }), text, [text]),
    subagent: () => scene.delegate(edit),
    attachment: () => scene.chain({ attachment: { type: 'todo', content: [{ text }] }, type: 'attachment' }),
  };
  scene.row({ type: 'api-request-blob', message: { role: 'user', content: text } });
  acts[kind]?.();
}

/** Acts the script out, and notes what each file really held before and after each turn. */
export function actOut(script: ValueOf<typeof sessionScript>, afterTurn: (scene: Scene) => void = () => {}) {
  const scene = new Scene(claudeHome(Object.fromEntries(KEYS.map((key, n) => [key, `start-0${n}\n`]))));
  const workspace = () =>
    new Map(
      [...KEYS, 'moved.txt']
        .map((key) => scene.pathOf(key))
        .map((path) => [path, existsSync(path) ? readFileSync(path, 'utf8') : null]),
    );
  const leaves: (string | null)[] = [];
  const truth = script.map(({ opening, text, acts }) => {
    if (opening === 'handEdit') scene.change('a.txt', scene.hex(8));
    if (opening === 'rewind') scene.leaf = leaves[text.length % leaves.length] ?? null;
    if (opening === 'command') scene.prompt('<command-name>/model</command-name>');
    if (opening === 'title') scene.row({ type: 'summary', summary: `Title ${text}`, leafUuid: leaves.at(-1) });
    if (opening === 'cd') scene.row({ type: 'relocated', relocatedCwd: scene.options.cwd });
    if (opening === 'compact') {
      const logicalParentUuid = scene.leaf;
      scene.leaf = null;
      scene.chain({ logicalParentUuid, type: 'system', subtype: 'compact_boundary' });
      scene.user(text, { isCompactSummary: true });
    }
    leaves.push(scene.leaf);
    const before = workspace();
    scene.turn(`Prompt ${text}`, () => {
      for (const each of acts) perform(scene, each);
    });
    afterTurn(scene);
    return { before, after: workspace() };
  });
  return { scene, truth };
}
