import { createDecipheriv, createHash } from 'node:crypto';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import { codeOf } from '../../domain/system-error.ts';
import { entriesOf, isSha1, readContentFile, readRegularFile, sha1 } from '../dsh/store-files.ts';
import type { RecordedSide } from '../store.ts';
import { decodeFrame, measureFrame } from '../support/zstd.ts';
import { BLOB_SUFFIXES, blobFile, dockPaths } from './layout.ts';

export const PACKED_MAGIC = Buffer.from('DSKZ\x01');
export const SEALED_MAGIC = Buffer.from('DSCK\x01');
export const CODECS = { zstd: 1, gzip: 2 } as const;
const KEY_ID_END = SEALED_MAGIC.length + 8;
const NONCE_END = KEY_ID_END + 12;
const TAG_BYTES = 16;

type Failure = 'damaged' | 'too-large' | 'key-missing';

const FAILURES: Record<Failure, Pick<Problem, 'code' | 'detail'>> = {
  damaged: { code: 'damaged-content', detail: 'The blob does not decode to the content that its name stands for.' },
  'too-large': { code: 'damaged-content', detail: `The blob unpacks to over ${LIMITS.contentBytes} bytes.` },
  'key-missing': { code: 'key-missing', detail: 'The key that encrypted this blob is not in checkpoint-keys.' },
};

export function keyIdOf(key: Uint8Array): Buffer {
  return createHash('sha256').update(key).digest().subarray(0, 8);
}

const startsWith = (bytes: Buffer, magic: Buffer) => bytes.subarray(0, magic.length).equals(magic);

function decrypt(root: string, sealed: Buffer): Buffer | Failure {
  if (!startsWith(sealed, SEALED_MAGIC) || sealed.length < NONCE_END + TAG_BYTES) return 'damaged';
  const keyId = sealed.subarray(SEALED_MAGIC.length, KEY_ID_END);
  const key = readRegularFile(join(dockPaths(root).keys, `${keyId.toString('hex', 0, 4)}.key`));
  if (key.state !== 'ok' || !keyIdOf(key.value).equals(keyId)) return 'key-missing';
  try {
    const cipher = createDecipheriv('aes-256-gcm', key.value, sealed.subarray(KEY_ID_END, NONCE_END));
    cipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(sealed.subarray(NONCE_END, -TAG_BYTES)), cipher.final()]);
  } catch {
    return 'damaged';
  }
}

function unpack(packed: Buffer): Buffer | Failure {
  if (!startsWith(packed, PACKED_MAGIC)) return 'damaged';
  const codec = packed[PACKED_MAGIC.length];
  const stream = packed.subarray(PACKED_MAGIC.length + 1);
  if (codec === CODECS.zstd) {
    const frame = measureFrame(stream, 0);
    return typeof frame === 'string' ? 'damaged' : decodeFrame(stream, 0, frame, LIMITS.contentBytes);
  }
  try {
    return codec === CODECS.gzip ? gunzipSync(stream, { maxOutputLength: LIMITS.contentBytes }) : 'damaged';
  } catch (error) {
    return codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? 'too-large' : 'damaged';
  }
}

function decode(root: string, stored: Buffer, hash: string, encrypted: boolean): Buffer | Failure {
  const payload = encrypted ? decrypt(root, stored) : stored;
  // Hashing comes first, since plain content may itself begin like a packed blob.
  if (typeof payload === 'string' || sha1(payload) === hash) return payload;
  const plain = unpack(payload);
  return typeof plain === 'string' || sha1(plain) === hash ? plain : 'damaged';
}

/** The content of that hash, verified. Undefined where there is no such blob. `loadZstd` must have finished. */
export function readBlob(root: string, hash: string): RecordedSide | undefined {
  if (!isSha1(hash)) return { state: 'unknown', reason: 'damaged' };
  // The plugin moves blobs from one form to another without its lock, so a miss gets a second look.
  const first = readAnyForm(root, hash);
  return first?.state === 'present' ? first : readAnyForm(root, hash);
}

function readAnyForm(root: string, hash: string): RecordedSide | undefined {
  let failure: { reason: UnknownReason; problem: Problem } | undefined;
  for (const suffix of BLOB_SUFFIXES) {
    const file = blobFile(root, hash, suffix);
    const read = readContentFile(file);
    if (read.state === 'failed') failure ??= { reason: 'unreadable', problem: read.problem };
    if (read.state !== 'ok') continue;
    const encrypted = suffix === '.dsc';
    const bytes = decode(root, read.value, hash, encrypted);
    if (typeof bytes !== 'string') return { state: 'present', bytes, ...(encrypted && { encrypted }) };
    failure ??= { reason: bytes, problem: { ...FAILURES[bytes], file } };
  }
  return failure && { state: 'unknown', ...failure };
}

export function hashOfBlobName(name: string): string | undefined {
  return /^([0-9a-f]{40})(?:\.zst|\.dsc)?$/.exec(name)?.[1];
}

/** The files of every blob, by hash. */
export function listBlobs(root: string, gaps: Problem[]): Map<string, string[]> {
  const { blobs } = dockPaths(root);
  const files = new Map<string, string[]>();
  for (const shard of entriesOf(blobs, gaps).filter((entry) => entry.isDirectory())) {
    for (const entry of entriesOf(join(blobs, shard.name), gaps)) {
      const hash = hashOfBlobName(entry.name);
      if (!entry.isFile() || hash?.slice(0, 2) !== shard.name) continue;
      files.set(hash, [...(files.get(hash) ?? []), join(blobs, shard.name, entry.name)]);
    }
  }
  return files;
}
