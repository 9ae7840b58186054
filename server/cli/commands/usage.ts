import type { Command } from 'commander';

export function usageCommand(_program: Command): void {}
