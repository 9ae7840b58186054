import { hash } from 'node:crypto';

/** How OpenCode's ids begin: the low 48 bits of the time, with room for a counter. */
const clockOf = (atMs: number, isDescending = false): string => {
  const ticks = BigInt(Math.floor(atMs)) * 0x1000n;
  return BigInt.asUintN(48, isDescending ? ~ticks : ticks)
    .toString(16)
    .padStart(12, '0');
};

/** The ids of one copy. An import skips every row whose id it has already, and still reports success. */
export class NewIds {
  readonly session: string;
  readonly #salt: string;
  readonly #nowClock: string;
  readonly #renewed = new Map<unknown, string>();
  #count = 0;

  constructor(uuid: string, nowMs: number) {
    this.#salt = hash('sha1', uuid, 'hex');
    this.#nowClock = clockOf(nowMs);
    this.session = `ses_${clockOf(nowMs, true)}${this.#salt.slice(0, 14)}`;
  }

  fresh(prefix: 'msg' | 'prt', clock = this.#nowClock): string {
    return `${prefix}_${clock}${(this.#count++).toString(36).padStart(4, '0')}${this.#salt.slice(0, 10)}`;
  }

  /** Ids that are renewed in their order keep it, and stay before those that OpenCode makes later. */
  renew(prefix: 'msg' | 'prt', id: unknown): string {
    const renewed = this.#renewed.get(id) ?? this.fresh(prefix, String(id).slice(4, 16));
    this.#renewed.set(id, renewed);
    return renewed;
  }
}
