import { common } from './en/common.ts';
import { find } from './en/find.ts';
import { history } from './en/history.ts';
import { operations } from './en/operations.ts';
import { protection } from './en/protection.ts';
import { restore } from './en/restore.ts';
import { settings } from './en/settings.ts';
import { storage } from './en/storage.ts';
import { workspace } from './en/workspace.ts';

export const en = { common, find, history, operations, protection, restore, settings, storage, workspace };
