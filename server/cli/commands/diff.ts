import type { Command } from 'commander';

export function diffCommand(_program: Command): void {}
