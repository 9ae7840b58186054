import { pluginBuilder } from '../dsh/log-builder.ts';
import { DockWriter } from './dock-writer.ts';

export const dshDockBuilder = pluginBuilder('dsh-dock', DockWriter.start);
