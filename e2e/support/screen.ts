import type { Locator, Page } from 'playwright/test';

export const diffOf = (page: Page): Locator => page.getByRole('region', { name: 'Diff' });

export const timelineOf = (page: Page): Locator => page.getByRole('list', { name: 'Timeline' });

export const sessionsOf = (page: Page): Locator => page.getByRole('list', { name: 'Sessions' });

/** The heading of the checkpoint on show. */
export const promptOf = (page: Page): Locator =>
  page.getByRole('region', { name: 'Checkpoint' }).getByRole('heading', { level: 2 });
