import type { StoreBuilder } from '../builder.ts';
import { DockWriter } from './dock-writer.ts';

export const dshDockBuilder: StoreBuilder = {
  source: 'dsh-dock',
  async startSession(home, script) {
    const writer = await DockWriter.start(home, script);
    return {
      nativeId: writer.nativeId,
      turn: async (turn) => writer.turn(turn),
      delete: async () => writer.log.delete(),
    };
  },
};
