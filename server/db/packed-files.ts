import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { customType } from 'drizzle-orm/sqlite-core';
import type { FileChange, Side } from '../../shared/model.ts';

const usualSide: Side = {
  state: 'present',
  contentId: '',
  certainty: 'exact',
  sizeBytes: 0,
  mode: null,
  format: { kind: 'text', lineEnding: 'lf', bom: null },
};

const usualChange: FileChange = {
  path: '',
  displayPath: '',
  before: { state: 'absent', certainty: 'inferred', reason: 'may-include-later-edits' },
  after: usualSide,
  lines: { added: 0, deleted: 0 },
  sensitive: false,
};

// One row is too short to compress well by itself. A change to this dictionary is a new INDEX_FORMAT.
const PACKING = { dictionary: Buffer.from(JSON.stringify([usualChange])), memLevel: 5, chunkSize: 2048 };

/** A column of file changes, at a third of the size of their JSON. */
export const packedFiles = customType<{ data: FileChange[]; driverData: Buffer }>({
  dataType: () => 'blob',
  toDriver: (files) => deflateRawSync(JSON.stringify(files), PACKING),
  fromDriver: (bytes) => JSON.parse(inflateRawSync(bytes, PACKING).toString()),
});
