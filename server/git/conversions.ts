import type { Repository } from './repository.ts';

/** What git may have done to a file on its way into a tree. */
export type Conversion = 'none' | 'line-endings' | 'content';

/** Errs towards yes: only a plain name and `*.suffix` are ruled out. */
function mayMatch(pattern: string, path: string): boolean {
  const plain = /^(\*?)([^*?[\\/"]*)$/.exec(pattern.toLowerCase());
  if (!plain) return true;
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  return plain[1] ? name.endsWith(plain[2] ?? '') : name === plain[2];
}

/** By the `.gitattributes` files in the tree itself, since the work tree has moved on. */
export async function conversionOf(repository: Repository, treeId: string, path: string): Promise<Conversion> {
  const names = path.split('/');
  let conversion: Conversion = 'none';
  for (let depth = 0; depth < names.length; depth++) {
    const entry = await repository.entryAt(treeId, [...names.slice(0, depth), '.gitattributes'].join('/'));
    if (entry.state === 'ok' && entry.value?.kind !== 'file') continue;
    const blob = entry.state === 'ok' ? await repository.readBlob(entry.value?.id ?? '') : entry;
    if (blob.state !== 'ok') return 'content';
    for (const line of new TextDecoder().decode(blob.value).split('\n')) {
      const [pattern = '', ...attributes] = line.trim().split(/\s+/);
      if (pattern.startsWith('#') || !mayMatch(pattern, path)) continue;
      if (attributes.some((name) => /^(?:filter=|ident$|working-tree-encoding=)/.test(name))) return 'content';
      if (attributes.some((name) => /^(?:text|crlf|eol)(?:=|$)/.test(name))) conversion = 'line-endings';
    }
  }
  return conversion;
}
