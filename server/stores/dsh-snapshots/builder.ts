import { pluginBuilder } from '../dsh/log-builder.ts';
import { SnapshotsWriter } from './snapshots-writer.ts';

export const dshSnapshotsBuilder = pluginBuilder('dsh-snapshots', SnapshotsWriter.start);
