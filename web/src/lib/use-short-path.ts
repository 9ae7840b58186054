import { useQuery } from '@tanstack/react-query';
import { statusQuery } from './common-queries.ts';
import { withTilde } from './paths.ts';

/** Gives a function that writes the home folder as `~`. */
export function useShortPath(): (path: string) => string {
  const homes = useQuery({ ...statusQuery, select: (status) => status.homes }).data ?? [];
  // With several homes, a tilde would not say which.
  return (path) => withTilde(path, homes.slice(0, 1));
}
