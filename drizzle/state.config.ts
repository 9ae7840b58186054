import { defineConfig } from 'drizzle-kit';

export default defineConfig({
  dialect: 'sqlite',
  casing: 'snake_case',
  schema: ['./server/db/state-schema.ts', './server/vault/tables.ts'],
  out: './drizzle/state',
});
