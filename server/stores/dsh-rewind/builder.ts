import { pluginBuilder } from '../dsh/log-builder.ts';
import { RewindWriter } from './rewind-writer.ts';

export const dshRewindBuilder = pluginBuilder('dsh-rewind', RewindWriter.start);
