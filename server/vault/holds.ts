export interface VaultObject {
  file: string;
  /** Null for what an interrupted write left. */
  contentId: string | null;
  sizeBytes: number;
}

/** The one reason for which an object stays in the vault. */
export interface Hold {
  by: 'pin' | 'operation';
  /** A checkpoint's id or an operation's. */
  id: string;
  contentIds: string[];
}

export function unheld(objects: readonly VaultObject[], holds: readonly Hold[]): VaultObject[] {
  const held = new Set<string | null>(holds.flatMap((hold) => hold.contentIds));
  return objects.filter(({ contentId }) => !held.has(contentId));
}

export const bytesOf = (objects: readonly VaultObject[]): number =>
  objects.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
