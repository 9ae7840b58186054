import type { Contents } from './contents.ts';
import type { Resolver } from './resolver.ts';
import type { Sessions } from './sessions.ts';
import type { Turns } from './turns.ts';
import type { Workspaces } from './workspaces.ts';

/** What was recorded, for every other service. Only this folder reads the index. */
export interface History {
  sessions: Sessions;
  turns: Turns;
  workspaces: Workspaces;
  resolver: Resolver;
  contents: Contents;
  /** Changes whenever any of their answers may. */
  revision(): number;
}
