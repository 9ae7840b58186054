import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';

// What an agent encrypted stays encrypted in the copies that a restore needs. Like the agent's, the key is a file
// outside the folder that it protects.

const CIPHER = 'aes-256-gcm';
const [KEY_BYTES, NONCE_BYTES, TAG_BYTES] = [32, 12, 16];

const keyFileOf = (vaultDir: string): string => `${vaultDir}.key`;

export function seal(vaultDir: string, bytes: Uint8Array): Buffer {
  const keyFile = keyFileOf(vaultDir);
  if (statSync(keyFile, { throwIfNoEntry: false })?.size !== KEY_BYTES) {
    writeFileSync(keyFile, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
  }
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, readFileSync(keyFile), nonce);
  return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
}

export function unseal(vaultDir: string, sealed: Buffer): Buffer {
  const decipher = createDecipheriv(CIPHER, readFileSync(keyFileOf(vaultDir)), sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
}
