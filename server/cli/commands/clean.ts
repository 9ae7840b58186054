import type { Command } from 'commander';

export function cleanCommand(_program: Command): void {}
