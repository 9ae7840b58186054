import { createCipheriv, createHash } from 'node:crypto';

const BATCH_BYTES = 1 << 16;

/** Seeded chance, so that a corpus is the same on every machine. */
export class Dice {
  readonly #stream;
  #batch: Buffer = Buffer.alloc(0);
  #used = 0;

  constructor(seed: string) {
    this.#stream = createCipheriv('aes-256-ctr', createHash('sha256').update(seed).digest(), Buffer.alloc(16));
  }

  bytes(count: number): Buffer {
    return this.#stream.update(Buffer.alloc(count));
  }

  /** Between 0 and 1, and never either. */
  fraction(): number {
    if (this.#used === this.#batch.length) [this.#batch, this.#used] = [this.bytes(BATCH_BYTES), 0];
    this.#used += 4;
    return (this.#batch.readUInt32LE(this.#used - 4) + 0.5) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  any<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)] as Item;
  }

  /** The first items come up all the time, and the last hardly ever. */
  favourite<Item>(items: Item[]): Item {
    return items[Math.floor(Math.exp(this.fraction() * Math.log(items.length + 1))) - 1] as Item;
  }

  /** A log-normal count: mostly near the median, with a long tail. */
  size(median: number, spread: number, limit: number): number {
    const deviation = Math.sqrt(-2 * Math.log(this.fraction())) * Math.sin(2 * Math.PI * this.fraction());
    return Math.min(limit, Math.ceil(median * Math.exp(spread * deviation)));
  }

  uuid(): string {
    return this.bytes(15)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
  }
}

export const several = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));
