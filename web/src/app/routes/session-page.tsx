import type { ReactNode } from 'react';
import { RewindNotes } from '../../features/compare/rewind-notes.tsx';
import { SessionCompareButton } from '../../features/compare/session-compare-button.tsx';
import { ExportMenu } from '../../features/export/export-menu.tsx';
import { SessionScreen } from '../../features/history/session-screen.tsx';
import type { SessionSlots } from '../../features/history/slots.ts';
import { PinButton } from '../../features/pins/pin-button.tsx';
import { SessionActions } from '../../features/pins/session-actions.tsx';
import { EffectsNotice } from '../../features/restore/effects-notice.tsx';
import { InterruptedRestoreNotice } from '../../features/restore/interrupted-restore-notice.tsx';
import { RestoreFileButton } from '../../features/restore/restore-file-button.tsx';
import { RestoreMenu } from '../../features/restore/restore-menu.tsx';

const SLOTS: SessionSlots = {
  besideTitle: (session) => <SessionActions session={session} />,
  besideFilter: (session) => <SessionCompareButton session={session} />,
  aboveSession: (session) => <InterruptedRestoreNotice session={session} />,
  belowTurn: (turn, session) => <RewindNotes checkpoint={turn} session={session} />,
  turnActions: (turn, session, path) => (
    <>
      <PinButton checkpoint={turn} session={session} />
      <ExportMenu checkpoint={turn} />
      <RestoreMenu checkpoint={turn} session={session} path={path} />
    </>
  ),
  aboveFiles: (turn) => <EffectsNotice checkpoint={turn} />,
  sideActions: (turn, path, side) => <RestoreFileButton checkpointId={turn.id} side={side} path={path} />,
};

export function SessionPage(): ReactNode {
  return <SessionScreen slots={SLOTS} />;
}
