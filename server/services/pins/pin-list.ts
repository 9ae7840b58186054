import { and, desc, eq, or } from 'drizzle-orm';
import type { Page } from '../../../shared/api/endpoint.ts';
import type { Pin, PinQuery } from '../../../shared/api/pins.ts';
import { checkpoints, sessions } from '../../db/index-schema.ts';
import { pins, savedTurns } from '../../db/state-schema.ts';
import type { Core } from '../core.ts';
import { type LocatedCheckpoint, listedCheckpointOf } from '../history/checkpoints.ts';
import { paged } from '../paging.ts';
import { isPartlyLost } from './copying.ts';

function pinOf({ state }: Core, located: LocatedCheckpoint): Pin {
  const listed = listedCheckpointOf(located);
  const saved = state
    .select({ name: pins.name, note: pins.note, files: savedTurns.files })
    .from(pins)
    .innerJoin(savedTurns, eq(savedTurns.checkpointId, pins.checkpointId))
    .where(eq(pins.checkpointId, listed.id))
    .get();
  return {
    ...listed,
    name: saved?.name ?? '',
    note: saved?.note ?? '',
    lostFileCount: saved?.files.filter(isPartlyLost).length ?? 0,
    onlyCopy: listed.copied && (located.row.vaultOnly || listed.cleaned),
  };
}

export function listPins(core: Core, query: PinQuery): Page<Pin> {
  const filter = and(
    or(eq(checkpoints.copied, true), eq(checkpoints.storePinned, true)),
    query.checkpointId === undefined ? undefined : eq(checkpoints.id, query.checkpointId),
  );
  const page = paged(query, ({ offset, limit }) =>
    core.index
      .select({ row: checkpoints, session: sessions })
      .from(checkpoints)
      .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
      .where(filter)
      .orderBy(desc(sessions.updatedAtMs), sessions.id, desc(checkpoints.number))
      .limit(limit)
      .offset(offset)
      .all(),
  );
  return { ...page, items: page.items.map((located) => pinOf(core, located)) };
}
