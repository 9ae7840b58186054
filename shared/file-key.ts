const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const GOLDEN_RATIO = 0x9e3779b1;

/** Names a file in a URL without giving its path away: 14 URL-safe characters, the same in browser and server. */
export function fileKey(path: string): string {
  let low = FNV_OFFSET;
  let high = path.length;
  for (let index = 0; index < path.length; index++) {
    low = Math.imul(low ^ path.charCodeAt(index), FNV_PRIME);
    high = Math.imul(high ^ (high >>> 15) ^ low, GOLDEN_RATIO);
  }
  return [high, low].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}
