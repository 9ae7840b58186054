import { turnId } from '../dsh/home.ts';
import { LogBuilder, pluginBuilder } from '../dsh/log-builder.ts';

export const dshLogBuilder = pluginBuilder('dsh-log', async (home, script) => {
  const log = await LogBuilder.open(home, script);
  let number = 0;
  return {
    log,
    turn(turn) {
      log.startTurn(++number, turn);
      log.act(number, turn);
      log.endTurn(number, turn.atMs);
      return turnId(log.id, number);
    },
  };
});
