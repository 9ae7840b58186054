import { linkOptions } from '@tanstack/react-router';
import { z } from 'zod';
import { UsageSort } from '../../../../shared/api/storage.ts';
import { UsageCategory } from '../../../../shared/model.ts';
import { idParam, optionalParam } from '../../lib/search-params.ts';

export const VIEWS = ['overview', 'sessions', 'deleted', 'retention', 'trash'] as const;

export const StorageSearch = z.object({
  view: optionalParam(z.enum(VIEWS)),
  agent: idParam,
  workspace: idParam,
  session: idParam,
  file: idParam,
  category: optionalParam(UsageCategory),
  day: optionalParam(z.iso.date()),
  sort: optionalParam(UsageSort),
  order: optionalParam(z.enum(['asc', 'desc'])),
});
export type StorageSearch = z.infer<typeof StorageSearch>;

export const toStorage = (search: StorageSearch = {}) => linkOptions({ to: '/storage', search });
