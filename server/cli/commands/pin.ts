import type { Command } from 'commander';

export function pinCommand(_program: Command): void {}
