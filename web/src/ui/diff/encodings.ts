import { useState } from 'react';
import type { Side } from '../../../../shared/model.ts';

export type EncodingOf = (side: Side) => string;

const keyOf = (contentId: string): string => `rewindow.encoding.${contentId}`;

/** Each version has an encoding of its own, which this browser remembers. */
export function useEncodings(): [EncodingOf, (side: Side, encoding: string) => void] {
  const [, setChosen] = useState<object>();
  const encodingOf: EncodingOf = (side) =>
    (side.state === 'present' && (localStorage.getItem(keyOf(side.contentId)) ?? side.format.bom?.toUpperCase())) ||
    'UTF-8';
  function choose(side: Side, encoding: string): void {
    if (side.state === 'present') localStorage.setItem(keyOf(side.contentId), encoding);
    setChosen({});
  }
  return [encodingOf, choose];
}

export function isValidIn(encoding: string, bytes: ArrayBuffer): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
