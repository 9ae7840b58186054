import { t } from 'i18next';
import prettyBytes from 'pretty-bytes';
import { locale } from './language.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const numbers = new Intl.NumberFormat(locale);
const clock = new Intl.DateTimeFormat(locale, { timeStyle: 'short' });
const dayThisYear = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric' });
const dayAnyYear = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' });
const month = new Intl.DateTimeFormat(locale, { month: 'long', year: 'numeric' });
const dateAndTime = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });

export const formatNumber = (value: number): string => numbers.format(value);

export const formatBytes = (sizeBytes: number): string => prettyBytes(sizeBytes);

/** "Dec 3, 2026, 2:05 PM" */
export const formatDateTime = (atMs: number): string => dateAndTime.format(atMs);

/** "Dec 3", with the year if it is not this one. */
export function formatDate(atMs: number): string {
  return (new Date(atMs).getFullYear() === new Date().getFullYear() ? dayThisYear : dayAnyYear).format(atMs);
}

/** "December 2026" */
export const formatMonth = (atMs: number): string => month.format(atMs);

/** Calendar days, so that 23:59 is one day before 00:01. */
export function daysAgo(atMs: number): number {
  const midnight = (ms: number) => new Date(ms).setHours(0, 0, 0, 0);
  return Math.round((midnight(Date.now()) - midnight(atMs)) / DAY_MS);
}

/** "Today", "Yesterday" or the date. */
export function formatDay(atMs: number): string {
  const days = daysAgo(atMs);
  if (days === 0) return t('time.today');
  return days === 1 ? t('time.yesterday') : formatDate(atMs);
}

/** "2:05 PM" today, else "Dec 3 2:05 PM". */
export function formatMoment(atMs: number): string {
  return daysAgo(atMs) === 0 ? clock.format(atMs) : `${formatDate(atMs)} ${clock.format(atMs)}`;
}

/** "5 minutes ago", "in 6 days" */
export function formatRelative(atMs: number): string {
  const aheadMs = atMs - Date.now();
  if (Math.abs(aheadMs) < MINUTE_MS) return relative.format(0, 'second');
  if (Math.abs(aheadMs) < HOUR_MS) return relative.format(Math.trunc(aheadMs / MINUTE_MS), 'minute');
  if (Math.abs(aheadMs) < DAY_MS) return relative.format(Math.trunc(aheadMs / HOUR_MS), 'hour');
  return relative.format(-daysAgo(atMs), 'day');
}

/** A session's title, or words for having none. */
export const titleOf = (session: { title: string }): string => session.title || t('untitled');

/** A prompt cut down for a row or a heading. Prompts can be 100,000 characters long. */
export function promptLine(prompt: string): string {
  return prompt.trim().slice(0, 300).replace(/\s+/g, ' ') || t('noPrompt');
}

/** "#1–4, #7" */
export function turnList(numbers: number[]): string {
  const all = new Set(numbers);
  const firsts = numbers.filter((number) => !all.has(number - 1));
  const lasts = numbers.filter((number) => !all.has(number + 1));
  return firsts.map((first, run) => (first === lasts[run] ? `#${first}` : `#${first}–${lasts[run]}`)).join(', ');
}
