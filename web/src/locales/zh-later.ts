import { settings } from './zh/settings.ts';
import { storage } from './zh/storage.ts';

export const later = { settings, storage };
