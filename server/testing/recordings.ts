import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

// What real agents wrote is no part of the project, so these tests are told where it is.
const folder = process.env.REWINDOW_RECORDED ?? '';

export const recordedFile = (...names: string[]): string => resolve(folder, ...names);

export const archiveOf = (name: string): string => join(recordedFile('recordings'), name, 'home.tar.gz');

export const recordings = readdirSync(recordedFile('recordings')).filter((name) => existsSync(archiveOf(name)));
