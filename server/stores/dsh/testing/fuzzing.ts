import fc from 'fast-check';

/** The bytes after a few overwrites, insertions and cuts. */
export function mutationsOf(bytes: Uint8Array): fc.Arbitrary<Buffer> {
  const edit = fc.tuple(
    fc.nat(bytes.length),
    fc.oneof(fc.nat(3), fc.nat(bytes.length)),
    fc.uint8Array({ maxLength: 4 }),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce(
        (damaged, [at, dropped, added]) =>
          Buffer.concat([damaged.subarray(0, at), added, damaged.subarray(at + dropped)]),
        Buffer.from(bytes),
      ),
    );
}

const ODD_VALUES = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('', '..', '../../../secret', '/', 'C:\\x', '\0', '__proto__', -1, 0, 0.5, 1e300, null, undefined),
);

function keyPaths(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...keyPaths(inner).map((path) => [key, ...path])]);
}

/** The JSON text with one or two of its values replaced or dropped. */
export function oddJsonOf(text: string): fc.Arbitrary<string> {
  const change = fc.tuple(fc.constantFrom(...keyPaths(JSON.parse(text))), ODD_VALUES);
  return fc.array(change, { minLength: 1, maxLength: 2 }).map((changes) => {
    const json = JSON.parse(text);
    for (const [path, value] of changes) {
      const holder = path.slice(0, -1).reduce((outer, key) => outer?.[key], json);
      if (typeof holder === 'object' && holder !== null) holder[path.at(-1) ?? ''] = value;
    }
    return JSON.stringify(json);
  });
}
