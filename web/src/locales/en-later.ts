import { settings } from './en/settings.ts';
import { storage } from './en/storage.ts';

export const later = { settings, storage };
