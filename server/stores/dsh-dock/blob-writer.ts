import { createCipheriv, randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { compress } from '@bokuweb/zstd-wasm';
import { sha1 } from '../dsh/store-files.ts';
import { writeDated } from '../support/building.ts';
import { CODECS, keyIdOf, PACKED_MAGIC, SEALED_MAGIC } from './blobs.ts';
import { BLOB_SUFFIXES, blobFile, dockPaths } from './layout.ts';

export interface BlobForm {
  /** Left out, content is packed with zstd where that pays, as the plugin does. */
  codec?: 'raw' | keyof typeof CODECS;
  /** 32 bytes. It is saved to the key folder. */
  key?: Buffer;
}

function pack(content: Buffer, { codec }: BlobForm): Buffer {
  if (codec === 'raw' || (!codec && content.length < 128)) return content;
  const stream = codec === 'gzip' ? gzipSync(content) : compress(content);
  const packed = Buffer.concat([PACKED_MAGIC, Buffer.of(CODECS[codec ?? 'zstd']), stream]);
  return codec || packed.length < content.length * 0.92 ? packed : content;
}

/** For builders. Returns the hash. `loadZstd` must have finished. */
export function writeBlob(root: string, content: Buffer, atMs: number, form: BlobForm = {}): string {
  const hash = sha1(content);
  if (BLOB_SUFFIXES.some((suffix) => existsSync(blobFile(root, hash, suffix)))) return hash;
  const payload = pack(content, form);
  if (!form.key) {
    writeDated(blobFile(root, hash, payload === content ? '' : '.zst'), payload, atMs);
    return hash;
  }
  const [keyId, nonce] = [keyIdOf(form.key), randomBytes(12)];
  const cipher = createCipheriv('aes-256-gcm', form.key, nonce);
  const sealed = [SEALED_MAGIC, keyId, nonce, cipher.update(payload), cipher.final(), cipher.getAuthTag()];
  writeDated(join(dockPaths(root).keys, `${keyId.toString('hex', 0, 4)}.key`), form.key, atMs);
  writeDated(blobFile(root, hash, '.dsc'), Buffer.concat(sealed), atMs);
  return hash;
}

export function removeBlob(root: string, hash: string): void {
  for (const suffix of BLOB_SUFFIXES) rmSync(blobFile(root, hash, suffix), { force: true });
}
