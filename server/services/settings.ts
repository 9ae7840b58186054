import { eq } from 'drizzle-orm';
import type { z } from 'zod';
import { Appearance } from '../../shared/api/appearance.ts';
import type { StateDb } from '../db/state-db.ts';
import { settings } from '../db/state-schema.ts';
import type { Events } from './events.ts';

export interface Setting<Value> {
  key: string;
  schema: z.ZodType<Value>;
  fallback: Value;
}

export const APPEARANCE: Setting<Appearance> = { key: 'appearance', schema: Appearance, fallback: {} };

export class Settings {
  constructor(
    private readonly state: StateDb,
    private readonly events: Events,
  ) {}

  get<Value>({ key, schema, fallback }: Setting<Value>): Value {
    const row = this.state.select().from(settings).where(eq(settings.key, key)).get();
    return row ? schema.parse(row.value) : fallback;
  }

  set<Value>({ key }: Setting<Value>, value: Value): void {
    this.state
      .insert(settings)
      .values({ key, value })
      .onConflictDoUpdate({ target: settings.key, set: { value } })
      .run();
    this.events.emit({ topic: 'settings' });
  }
}
