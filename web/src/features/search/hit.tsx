import { EyeOff, File, GitCommitHorizontal, MessagesSquare, Minus, Pin, Plus, Terminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SearchHit } from '../../../../shared/api/search.ts';
import { titleOf } from '../../lib/format.ts';
import { toCheckpoint, toSession } from '../../lib/links.ts';
import { folderName } from '../../lib/paths.ts';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { MarkedText } from '../../ui/facts/marked-text.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';

const FIELD_ICONS = {
  title: MessagesSquare,
  prompt: GitCommitHorizontal,
  path: File,
  command: Terminal,
  pin: Pin,
  added: Plus,
  removed: Minus,
};

export const keyOfHit = (hit: SearchHit): string => hit.checkpointId ?? hit.sessionId;

export function linkToHit({ sessionId, checkpointId, path }: SearchHit) {
  return checkpointId ? toCheckpoint({ id: checkpointId, sessionId }, path) : toSession(sessionId);
}

/** The inside of a row of results. */
export function Hit({ hit }: { hit: SearchHit }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const { heading, excerpts, session, number } = hit;
  const Icon = FIELD_ICONS[heading.field];
  return (
    <>
      <Icon className="mt-0.75 text-muted" />
      <span className="min-w-0 flex-1 space-y-0.5">
        <span className="wrap-anywhere line-clamp-2 font-medium">
          {heading.text ? <MarkedText of={heading} /> : t('common:noPrompt')}
        </span>
        {[...new Map(excerpts.map((excerpt) => [excerpt.field + excerpt.file + excerpt.text, excerpt]))].map(
          ([key, excerpt]) => {
            const FieldIcon = FIELD_ICONS[excerpt.field];
            return (
              <span key={key} className="flex items-center gap-1.5 text-xs">
                <FieldIcon role="img" aria-label={t(`search.fields.${excerpt.field}`)} className="size-3 text-muted" />
                {excerpt.file && <span className="max-w-1/2 shrink-0 truncate text-muted">{excerpt.file}</span>}
                <span
                  className={excerpt.field === 'command' || excerpt.file ? 'truncate font-mono text-2xs' : 'truncate'}
                >
                  <MarkedText of={excerpt} />
                </span>
                {excerpt.file && !excerpt.text && <Badge icon={EyeOff}>{t('search.covered')}</Badge>}
              </span>
            );
          },
        )}
        <span className="flex items-center gap-3 text-muted text-xs">
          <span className="truncate">
            {number === undefined ? t('search.session') : `${titleOf(session)} #${number}`}
          </span>
          {hit.inherited && <Badge>{t('search.inherited')}</Badge>}
          {session.workspace && <span className="max-w-40 shrink-0 truncate">{folderName(session.workspace)}</span>}
          <AgentBadge source={session.source} />
          <Time atMs={hit.atMs} className="ml-auto shrink-0 tabular-nums" />
        </span>
      </span>
    </>
  );
}
