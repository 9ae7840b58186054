import type { ReactNode } from 'react';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import type { Checkpoint, Session } from '../../../../shared/model.ts';
import type { SideName } from '../../ui/diff/side-summary.tsx';

/** The places on a session's screen that other features fill. */
export interface SessionSlots {
  besideTitle(session: Session): ReactNode;
  besideFilter(session: Session): ReactNode;
  aboveSession(session: Session): ReactNode;
  belowTurn(turn: Checkpoint, session: Session): ReactNode;
  /** `path` is the file on show. */
  turnActions(turn: CheckpointDetail, session: Session, path: string | undefined): ReactNode;
  aboveFiles(turn: CheckpointDetail): ReactNode;
  sideActions(turn: CheckpointDetail, path: string, side: SideName): ReactNode;
}
