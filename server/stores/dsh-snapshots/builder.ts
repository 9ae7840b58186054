import { pendingBuilder } from '../pending.ts';

export const dshSnapshotsBuilder = pendingBuilder('dsh-snapshots');
