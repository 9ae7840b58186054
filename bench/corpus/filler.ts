import { type Dice, several } from './dice.ts';

const COMMON_WORDS = `the and to of a in it is for with that test file add fix update error value type function user
  config query request cache route index retry token schema parser timeout migration checkout refactor`.split(/\s+/);

/** Made-up prose, code and pictures. Words follow a natural skew, which matters to the search index. */
export class Filler {
  readonly dice: Dice;
  readonly #vocabulary: string[];
  readonly #sentences: string[];
  readonly #lines: string[];
  readonly #picture: string;

  constructor(dice: Dice) {
    this.dice = dice;
    const syllable = () => dice.any('bdfgjklmnprstvz') + dice.any('aeiou');
    this.#vocabulary = [...COMMON_WORDS, ...several(30_000, () => several(2 + dice.below(3), syllable).join(''))];
    this.#sentences = several(40_000, (index) => {
      const aside = index % 20 === 0 ? ' — 注意' : '';
      return `${this.words(7 + dice.below(8))}${aside}.${index % 4 === 0 ? '\n' : ' '}`;
    });
    const lineShapes = [
      (n: number) => `export const ${this.words(2, '_')}${n} = ${this.words(2, '.')}("${this.words(2)}");\n`,
      (n: number) => `  while (${this.words(2, '.')} < ${n}) ${this.words(2, '_')}();\n`,
      (n: number) => `  { id: ${n}, ${this.words(1)}: "${this.words(2, '-')}" },\n`,
      (n: number) => `// ${n}: ${this.words(5)}\n`,
    ];
    this.#lines = several(60_000, (index) => dice.any(lineShapes)(index));
    this.#picture = dice.bytes(4_000_000).toString('base64');
  }

  words(count: number, separator = ' '): string {
    return several(count, () => this.dice.favourite(this.#vocabulary)).join(separator);
  }

  prose(sentenceCount: number): string {
    return this.#passage(this.#sentences, sentenceCount).join('').trimEnd();
  }

  code(lineCount: number): string[] {
    return this.#passage(this.#lines, lineCount);
  }

  sourceFile(): string {
    return this.code(8 + this.dice.size(60, 1, 4000)).join('');
  }

  fileName(): string {
    const folder = this.dice.any(['src', 'src/server', 'src/views', 'lib', 'test']);
    return `${folder}/${this.words(1)}-${this.dice.bytes(3).toString('hex')}.${this.dice.any(['ts', 'tsx', 'js'])}`;
  }

  pictureInBase64(): string {
    return this.#picture.slice(0, 4 * this.dice.size(150_000, 0.9, 1_200_000));
  }

  #passage(pool: string[], length: number): string[] {
    const start = this.dice.below(pool.length - length);
    return pool.slice(start, start + length);
  }
}
