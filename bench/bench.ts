import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeCorpus } from './corpus/homes.ts';
import { Report } from './report.ts';
import { floorMsOf, type TranscriptFile, transcriptsOf } from './transcripts.ts';

export interface Corpus {
  home: string;
  transcripts: TranscriptFile[];
  sizeBytes: number;
  /** P. */
  floorMs: number;
}

interface BenchOptions {
  /** Generated homes are kept here, and used again. */
  folder: string;
  sessionCount: number;
  /** A home folder to measure in place of the generated corpus. It is only read. */
  corpusHome?: string;
}

/** What the parts of the benchmark share. */
export class Bench {
  readonly report = new Report();
  readonly options: BenchOptions;
  readonly #scratch: string;
  #corpus: Corpus | undefined;

  constructor(options: BenchOptions) {
    this.options = options;
    mkdirSync(options.folder, { recursive: true });
    this.#scratch = mkdtempSync(join(options.folder, 'run-'));
  }

  /** It lasts until the end of this run. */
  emptyFolder(): string {
    return mkdtempSync(join(this.#scratch, 'folder-'));
  }

  async home(name: string, fill: (home: string) => void | Promise<void>): Promise<string> {
    const home = join(this.options.folder, `home-${name}`);
    const finished = join(home, 'finished');
    if (existsSync(finished)) return home;
    console.error(`Writing ${home}`);
    rmSync(home, { recursive: true, force: true });
    await fill(home);
    writeFileSync(finished, '');
    return home;
  }

  generatedCorpus(sessionCount: number): Promise<string> {
    return this.home(`corpus-${sessionCount}`, (home) => writeCorpus(home, sessionCount));
  }

  async corpus(): Promise<Corpus> {
    if (this.#corpus) return this.#corpus;
    const home = this.options.corpusHome ?? (await this.generatedCorpus(this.options.sessionCount));
    const transcripts = transcriptsOf(home);
    const sizeBytes = transcripts.reduce((sum, transcript) => sum + transcript.sizeBytes, 0);
    this.#corpus = { home, transcripts, sizeBytes, floorMs: floorMsOf(transcripts) };
    const size = `${transcripts.length} transcripts of ${Math.round(sizeBytes / 1e6)} MB`;
    console.log(`\n${home}: ${size}. P = ${Math.round(this.#corpus.floorMs)} ms.`);
    return this.#corpus;
  }

  close(): void {
    rmSync(this.#scratch, { recursive: true, force: true });
  }
}
