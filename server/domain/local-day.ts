const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** `2026-12-03`, in this machine's time zone. */
export function localDayOf(atMs: number): string {
  const date = new Date(atMs);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}
