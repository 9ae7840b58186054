import type { InferredReason } from '../../../shared/reasons.ts';
import { asBuffer } from '../../domain/content-format.ts';

/** A file as an agent's tools hold it: text, with its byte order mark. */
export interface FileText {
  text: string;
  encoding: 'utf8' | 'utf16le';
  /** Why these may not be the very bytes. */
  doubt?: InferredReason;
}

export function decode(bytes: Uint8Array): FileText {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8';
  const file: FileText = { text: asBuffer(bytes).toString(encoding), encoding };
  return isLossy(file.text) && !encode(file).equals(bytes) ? { ...file, doubt: 'from-log-text' } : file;
}

export const encode = ({ text, encoding }: FileText): Buffer => Buffer.from(text, encoding);

/** Decoding leaves a replacement character for each byte that it could not read. */
export const isLossy = (text: string): boolean => text.includes('\uFFFD');

export const fold = (text: string): string => text.replaceAll('\r\n', '\n');

export const toCrlf = (text: string): string => text.replace(/\r?\n/g, '\r\n');

export function endingsOf(text: string): { isCrlf: boolean; isMixed: boolean } {
  const crlfCount = text.length - fold(text).length;
  const lfCount = crlfCount === 0 ? 0 : text.split('\n').length - 1 - crlfCount;
  return { isCrlf: crlfCount > lfCount, isMixed: lfCount > 0 };
}

/** Text from a log, with the line endings and the encoding of a nearby version of the file. */
export function fromLog(text: string, like: FileText | undefined): FileText {
  const restored = like && endingsOf(like.text).isCrlf ? toCrlf(text) : text;
  return { text: restored, encoding: like?.encoding ?? 'utf8', doubt: 'from-log-text' };
}
