import { common } from './zh/common.ts';
import { find } from './zh/find.ts';
import { history } from './zh/history.ts';
import { operations } from './zh/operations.ts';
import { protection } from './zh/protection.ts';
import { restore } from './zh/restore.ts';
import { settings } from './zh/settings.ts';
import { storage } from './zh/storage.ts';
import { workspace } from './zh/workspace.ts';

export const zh = { common, find, history, operations, protection, restore, settings, storage, workspace };
