import type { Contents } from './contents.ts';
import type { Resolver } from './resolver.ts';
import type { Sessions } from './sessions.ts';
import type { Turns } from './turns.ts';

/** What was recorded, for every other service. Only this folder reads the index. */
export interface History {
  sessions: Sessions;
  turns: Turns;
  resolver: Resolver;
  contents: Contents;
  /** Changes whenever any of their answers may. */
  revision(): number;
}
