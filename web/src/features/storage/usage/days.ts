import { formatDate } from '../../../lib/format.ts';

/** For `2026-12-03`. With a time added it is read as a local day rather than one in UTC. */
export const formatDayName = (day: string): string => formatDate(Date.parse(`${day}T12:00`));
