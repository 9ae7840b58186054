#!/usr/bin/env node
// Only what is loaded after this gets its stack traces mapped to the source.
process.setSourceMapsEnabled(true);
await import('./program.ts');

export {};
