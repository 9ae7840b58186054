import type { Command } from 'commander';

export function searchCommand(_program: Command): void {}
