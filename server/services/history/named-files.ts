import { fileKey } from '../../../shared/file-key.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { paths } from '../../db/index-schema.ts';
import { type NamedFile, SearchRows } from '../../db/search-rows.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import type { SearchTerms } from '../../domain/search-terms.ts';

/** A folder's name can match every file there is, so only this many of the most recent matches are ranked. */
const RANKED_FILES = 300;

/** Every file that a turn names. */
export class NamedFiles {
  constructor(private readonly index: IndexDb) {}

  pathOf(key: string): string | undefined {
    return this.index
      .select()
      .from(paths)
      .all()
      .find(({ path }) => fileKey(path) === key)?.path;
  }

  /** The first so many matches: those whose own name holds every word, then the rest, each the most recent first. */
  matching(terms: SearchTerms, count: number): NamedFile[] {
    const [byName, rest]: [NamedFile[], NamedFile[]] = [[], []];
    const seen = new Set<string>();
    for (const file of new SearchRows(this.index).files(terms)) {
      if (seen.has(file.path) || !terms.allIn(file.path)) continue;
      seen.add(file.path);
      const comesFirst = seen.size <= RANKED_FILES && terms.allIn(rulesOf(file.path).basename(file.path));
      (comesFirst ? byName : rest).push(file);
      if (byName.length === count || seen.size >= Math.max(count, RANKED_FILES)) break;
    }
    return [...byName, ...rest].slice(0, count);
  }
}
