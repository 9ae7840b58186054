import { statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { ExtraRoot } from '../../../shared/api/roots.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { storeIdOf } from '../../domain/ids.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import { adapters } from '../../stores/registry.ts';
import type { Machine, Store } from '../../stores/store.ts';
import type { Setting, Settings } from '../settings.ts';

const EXTRA_ROOTS: Setting<ExtraRoot[]> = { key: 'roots', schema: ExtraRoot.array(), fallback: [] };

/** Every place where a store might be: under the homes that we were started with, and those added in Settings. */
export class StoreRoots {
  private stores: Map<string, Store>;

  constructor(
    readonly machines: Machine[],
    private readonly settings: Settings,
  ) {
    this.stores = this.locate();
  }

  all(): ReadonlyMap<string, Store> {
    return this.stores;
  }

  extra(): ExtraRoot[] {
    return this.settings.get(EXTRA_ROOTS);
  }

  setExtra(roots: ExtraRoot[]): void {
    // A root on a disk that is unplugged just now must not stand in the way of editing the others.
    const known = new Set(this.extra().map((root) => root.path));
    const cleaned = roots.map((root) => this.cleaned(root));
    for (const { path } of cleaned) {
      if (!known.has(path) && !statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
        throw new RewindowError('bad_request', `There is no folder at ${path}.`);
      }
    }
    this.settings.set(EXTRA_ROOTS, cleaned);
    this.stores = this.locate();
  }

  private cleaned(root: ExtraRoot): ExtraRoot {
    if (root.source !== null && !adapters.some(({ info }) => info.source === root.source)) {
      throw new RewindowError('bad_request', `No store is called "${root.source}".`);
    }
    const pathMap = root.pathMap.map(({ from, to }) => {
      const recorded = unquoted(from);
      if (!rulesOf(recorded).isAbsolute(recorded)) throw notAbsolute(from);
      return { from: recorded, to: this.localPath(to) };
    });
    return { ...root, path: this.localPath(root.path), pathMap };
  }

  /** A path as the user typed it, perhaps in quotes or from `~`. */
  localPath(typed: string): string {
    const path = unquoted(typed);
    const home = this.machines[0]?.home;
    const expanded = home && /^~(?:[\\/]|$)/.test(path) ? join(home, path.slice(1)) : path;
    if (!isAbsolute(expanded)) throw notAbsolute(typed);
    return resolve(expanded);
  }

  private locate(): Map<string, Store> {
    const stores: Store[] = [];
    const extraRoots = this.extra();
    for (const adapter of adapters) {
      const { source } = adapter.info;
      for (const machine of this.machines) {
        const options = adapter.defaultOptions?.(machine) ?? {};
        stores.push(...adapter.locate(machine).map((root) => ({ source, root, pathMap: [], options })));
      }
      for (const { path, source: only, pathMap, options } of extraRoots) {
        if (only !== null && only !== source) continue;
        const roots = only ? [path] : adapter.locate({ home: path, variables: {}, platform: process.platform });
        stores.push(...roots.map((root) => ({ source, root, pathMap, options })));
      }
    }
    for (const store of stores) {
      const others = stores.filter(({ source, root }) => source === store.source && root !== store.root);
      if (others.length > 0) store.otherRoots = [...new Set(others.map(({ root }) => root))];
    }
    // An added root that names a store we already read gives it a mapping or options.
    return new Map(stores.map((store) => [storeIdOf(store), store]));
  }
}

/** Windows' "Copy as path" wraps a path in quotes. */
const unquoted = (typed: string): string => typed.replace(/^(["'])(.*)\1$/, '$2');

const notAbsolute = (typed: string): RewindowError =>
  new RewindowError('bad_request', `"${typed}" is not a full path. Give it from the root of the disk.`);
