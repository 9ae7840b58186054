import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { z } from 'zod';
import { ExtraRoot } from '../../../shared/api/roots.ts';
import { badInput, RewindowError } from '../../../shared/errors.ts';
import { storeIdOf } from '../../domain/ids.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import { realPathOf } from '../../files/obstacle.ts';
import { adapters } from '../../stores/registry.ts';
import type { Machine, Store } from '../../stores/store.ts';
import type { Setting, Settings } from '../settings.ts';

const EXTRA_ROOTS: Setting<ExtraRoot[]> = { key: 'roots', schema: ExtraRoot.array(), fallback: [] };

/** By real path, the spelling under which each root was first read. Ids, and so pins, go by that. */
const SPELLINGS: Setting<Record<string, string>> = {
  key: 'root-spellings',
  schema: z.record(z.string(), z.string()),
  fallback: {},
};

function realOrAsGiven(path: string): string {
  try {
    return realPathOf(path);
  } catch {
    // A link that leads nowhere, or a folder that we may not look into.
    return path;
  }
}

function checkNew({ path, source }: ExtraRoot): void {
  if (!existsSync(path) || !statSync(path).isDirectory()) throw badInput('no-folder', path);
  const rootsIn = (home: string) =>
    adapters.flatMap(({ info, locate }) =>
      locate({ home, variables: {}, platform: process.platform }).map((root) => ({ root, info })),
    );
  if (source !== null || rootsIn(path).some(({ root }) => existsSync(root))) return;
  const above = [dirname(path), dirname(dirname(path)), dirname(dirname(dirname(path)))];
  const own = above.flatMap(rootsIn).find(({ root }) => root === path);
  if (own) throw badInput('agents-own-folder', own.info.agent);
}

/** Every place where a store might be: under the homes that we were started with, and those added in Settings. */
export class StoreRoots {
  private stores: Map<string, Store>;

  constructor(
    readonly machines: Machine[],
    private readonly protectedDir: string,
    private readonly settings: Settings,
    /** Spellings that pins were filed under before any was noted. */
    private readonly pinnedRoots: () => string[],
  ) {
    this.stores = this.locate();
  }

  all(): ReadonlyMap<string, Store> {
    return this.stores;
  }

  /** The store that our copies came from, with its mapping if it is still read. */
  storeAt({ source, root }: Pick<Store, 'source' | 'root'>): Store {
    return this.stores.get(storeIdOf({ source, root })) ?? { source, root, pathMap: [], options: {} };
  }

  extra(): ExtraRoot[] {
    return this.settings.get(EXTRA_ROOTS);
  }

  setExtra(roots: ExtraRoot[]): void {
    // A root on a disk that is unplugged just now must not stand in the way of editing the others.
    const earlier = this.extra();
    const cleaned = roots.map((root) => this.cleaned(root));
    const nameOf = ({ path, source }: ExtraRoot): string => `${source} ${realOrAsGiven(path)}`;
    const names = cleaned.map(nameOf);
    const isOnceMore = (name: string): boolean =>
      names.filter((each) => each === name).length >
      Math.max(1, earlier.filter((root) => nameOf(root) === name).length);
    for (const root of cleaned) {
      if (isOnceMore(nameOf(root))) throw badInput('already-read', root.path);
      if (!earlier.some(({ path }) => path === root.path)) checkNew(root);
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
      if (!rulesOf(recorded).isAbsolute(recorded)) throw badInput('not-absolute', from);
      return { from: recorded, to: this.localPath(to) };
    });
    return { ...root, path: this.localPath(root.path), pathMap };
  }

  /** A path as the user typed it, perhaps in quotes or from `~`. */
  localPath(typed: string): string {
    const path = unquoted(typed);
    const home = this.machines[0]?.home;
    const expanded = home && /^~(?:[\\/]|$)/.test(path) ? join(home, path.slice(1)) : path;
    if (!isAbsolute(expanded)) throw badInput('not-absolute', typed);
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
      // Sources that share a folder need to know where the others keep their data.
      const shared = extraRoots.filter(({ path }) => path === store.root).map(({ options }) => options);
      store.options = Object.assign({}, ...shared, store.options);
      store.protectedDir = this.protectedDir;
      if (others.length > 0) store.otherRoots = [...new Set(others.map(({ root }) => root))];
    }
    // An added root that names a store we already read gives it a mapping or options.
    return new Map(this.withSpellings(stores).map((store) => [storeIdOf(store), store]));
  }

  private withSpellings(stores: Store[]): Store[] {
    const noted = this.settings.get(SPELLINGS);
    const seeds =
      Object.keys(noted).length === 0 ? this.pinnedRoots().map((root) => [realOrAsGiven(root), root] as const) : [];
    const spellings = new Map([...seeds, ...Object.entries(noted)]);
    const spelled = stores.map((store) => {
      const real = realOrAsGiven(store.root);
      if (!spellings.has(real)) {
        // A link that now leads elsewhere takes its ids along.
        for (const [other, spelling] of spellings) if (spelling === store.root) spellings.delete(other);
        spellings.set(real, store.root);
      }
      const knownAs = spellings.get(real);
      return knownAs === store.root ? store : { ...store, knownAs };
    });
    try {
      if ([...spellings].some(([real, spelling]) => noted[real] !== spelling))
        this.settings.set(SPELLINGS, Object.fromEntries(spellings));
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
    }
    return spelled;
  }
}

/** Windows' "Copy as path" wraps a path in quotes. */
const unquoted = (typed: string): string => typed.replace(/^(["'])(.*)\1$/, '$2');
