import { join } from 'node:path';
import { type FileState, TranscriptWriter } from '../../server/stores/claude-code/transcript-writer.ts';
import type { Fields } from '../../server/stores/support/json-fields.ts';
import { several } from './dice.ts';
import type { Filler } from './filler.ts';

const COMMANDS = [
  'npm test',
  'npm run lint',
  'git status',
  'git diff --stat',
  'git log -5',
  'ls -la src',
  'rg FIXME src',
];

/** A workspace, held in memory while sessions work on it. */
export interface Project {
  folder: string;
  files: Map<string, FileState>;
}

export const fileOf = (text: string): FileState => ({ bytes: Buffer.from(text), mode: 0o644 });

/** A Claude Code session of ordinary work, with the bookkeeping rows that make up much of a real transcript. */
export class WorkingSession extends TranscriptWriter {
  turnCount = 0;
  readonly #project: Project;
  readonly #filler: Filler;
  readonly #focus: string[];
  readonly #title: string;
  readonly #isLarge: boolean;
  readonly #betas: string[];

  constructor(home: string, project: Project, filler: Filler, isLarge = false) {
    const read = (key: string) => project.files.get(key) ?? null;
    super({ root: join(home, '.claude'), sessionId: filler.dice.uuid(), cwd: project.folder, read });
    this.#project = project;
    this.#filler = filler;
    this.#isLarge = isLarge;
    this.#focus = several(isLarge ? 40 : 8, () => this.#anyFile());
    this.#title = filler.words(3 + filler.dice.below(4));
    this.#betas = several(9, () => filler.words(5, '-'));
    this.#note('permission-mode', { permissionMode: 'acceptEdits' });
  }

  turn(promptId = this.uuid()): void {
    const filler = this.#filler;
    const { dice } = filler;
    const text = filler.prose(dice.size(2, 1, 100));
    this.prompt(text, promptId);
    if (this.turnCount++ === 0) {
      this.chain({ attachment: { type: 'prompt_snapshot', systemPrompt: [filler.prose(800)] }, type: 'attachment' });
      this.#note('api-request-shape', { shape: { system: [{ type: 'text', text: filler.prose(500) }] } });
    }
    this.#note('api-request-blob', {
      hash: this.hex(64),
      message: { role: 'user', content: [{ type: 'text', text }] },
    });
    for (let left = dice.size(2, 0.9, 60) - dice.below(2); left > 0; left--) {
      const share = dice.below(24);
      if (share < 7) this.#readFile();
      else if (share < 14) this.bash(dice.any(COMMANDS), filler.code(dice.size(12, 1.3, 600)).join(''));
      else if (share < 23) this.editFile();
      else this.#createFile();
    }
    if (dice.fraction() < (this.#isLarge ? 0.03 : 0.002)) this.#readPicture();
    this.endTurn(filler.prose(dice.size(14, 0.9, 400)));
    this.#note('last-prompt', { lastPrompt: text.slice(0, 200), leafUuid: this.leaf });
    this.#note('ai-title', { aiTitle: this.#title });
    this.clockMs += dice.below(120_000);
  }

  editFile(): void {
    const { dice } = this.#filler;
    const key = dice.favourite(this.#focus);
    const text = this.#textOf(key);
    const lines = text.split(/(?<=\n)/);
    const at = dice.below(lines.length - 3);
    const [removed, added] = [lines.slice(at, at + 3), this.#filler.code(3 + dice.below(3))];
    const [oldString, newString] = [removed.join(''), added.join('')];
    const marked = (sign: string, some: string[]) => some.map((line) => sign + line.trimEnd());
    const hunk = { oldStart: at + 1, oldLines: 3, newStart: at + 1, newLines: added.length };
    const structuredPatch = [{ ...hunk, lines: [...marked('-', removed), ...marked('+', added)] }];
    this.edit(key, oldString, newString, { structuredPatch });
    this.#project.files.set(key, fileOf(text.replace(oldString, newString)));
  }

  override call(name: string, input: Fields): string {
    const ids = { toolUseId: `toolu_01${this.hex(22)}`, promptUuid: this.leaf, lastRowUuid: this.leaf };
    if (name !== 'Read') this.#note('call-started', { timestamp: this.timestamp(), name, input, ...ids });
    return super.call(name, input);
  }

  override assistant(block: Fields): string {
    const digest = this.hex(64);
    this.#note('api-request', {
      id: this.uuid(),
      timestamp: this.timestamp(),
      version: '2.1.358',
      querySource: 'repl_main_thread',
      shapeHash: digest,
      params: {
        model: 'claude-opus-5-6',
        betas: this.#betas,
        max_tokens: 64_000,
        thinking: { type: 'adaptive' },
        output_config: { effort: 'medium' },
      },
      thread: { type: 'none' },
      keep: this.turnCount,
      tail: [digest, digest],
      cacheControl: several(3, (index) => ({ path: ['messages', index], value: { type: 'ephemeral' } })),
      requestDigest: digest,
    });
    return super.assistant(block);
  }

  #note(type: string, fields: Fields): void {
    this.row({ type, sessionId: this.options.sessionId, ...fields });
  }

  #anyFile(): string {
    return this.#filler.dice.any([...this.#project.files.keys()]);
  }

  #textOf(key: string): string {
    return new TextDecoder().decode(this.#project.files.get(key)?.bytes);
  }

  #readFile(): void {
    const key = this.#anyFile();
    const filePath = join(this.#project.folder, key);
    const lines = this.#textOf(key).split('\n', 2000);
    const file = {
      filePath,
      content: lines.join('\n'),
      numLines: lines.length,
      startLine: 1,
      totalLines: lines.length,
    };
    const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join('\n');
    this.result(this.call('Read', { file_path: filePath }), numbered, { type: 'text', file });
  }

  #readPicture(): void {
    const data = this.#filler.pictureInBase64();
    const callId = this.call('Read', { file_path: join(this.#project.folder, 'page.png') });
    const source = { type: 'base64', data, media_type: 'image/png' };
    this.result(callId, [{ type: 'image', source }], { type: 'image', file: { base64: data, type: 'image/png' } });
  }

  #createFile(): void {
    const [key, text] = [this.#filler.fileName(), this.#filler.sourceFile()];
    this.write(key, text);
    this.#project.files.set(key, fileOf(text));
  }
}
