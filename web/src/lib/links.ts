import { linkOptions } from '@tanstack/react-router';
import { fileKey } from '../../../shared/file-key.ts';

// Spread one into <Link>, or pass it to navigate(). Paths become keys here, and never reach a URL.

const keyOf = (path: string | undefined) => (path === undefined ? undefined : fileKey(path));

export const toSession = (sessionId: string) => linkOptions({ to: '/sessions/$sessionId', params: { sessionId } });

export const toCheckpoint = (checkpoint: { id: string; sessionId: string }, path?: string) =>
  linkOptions({
    to: '/sessions/$sessionId',
    params: { sessionId: checkpoint.sessionId },
    search: { checkpoint: checkpoint.id, file: keyOf(path) },
  });

/** For a checkpoint whose session is not at hand. */
export const toCheckpointId = (checkpointId: string, path?: string) =>
  linkOptions({ to: '/checkpoints/$checkpointId', params: { checkpointId }, search: { file: keyOf(path) } });

export const toFileHistory = (path: string) => linkOptions({ to: '/files', search: { file: fileKey(path) } });

/** A point is `<checkpoint id>:before`, `<checkpoint id>:after` or `workspace`. */
export const toCompare = (from: string, to: string, path?: string) =>
  linkOptions({ to: '/compare', search: { from, to, file: keyOf(path) } });
