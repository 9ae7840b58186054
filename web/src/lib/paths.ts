// Paths come from any platform, so both separators count.

/** The folder keeps its trailing separator, so the two parts join back into the path. */
export function splitPath(path: string): { folder: string; name: string } {
  const nameStart = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  return { folder: path.slice(0, nameStart), name: path.slice(nameStart) };
}

export const folderName = (path: string): string => splitPath(path).name || path;

export function withTilde(path: string, homes: string[]): string {
  const home = homes.find((home) => path.startsWith(home) && /^([/\\]|$)/.test(path.slice(home.length)));
  return home ? `~${path.slice(home.length)}` : path;
}
