export const DAY_MS = 24 * 60 * 60_000;

/** A checkpoint is expiring soon when its agent will drop it within this time, or within this many more turns. */
export const SOON_MS = 7 * DAY_MS;
export const SOON_TURNS = 10;
