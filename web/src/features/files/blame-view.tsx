import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { EyeOff } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Blame, getBlame } from '../../../../shared/api/files.ts';
import type { ListedCheckpoint } from '../../../../shared/api/history.ts';
import type { PresentSide } from '../../../../shared/model.ts';
import { contentQuery, HISTORY } from '../../lib/common-queries.ts';
import { promptLine } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { queryFor } from '../../lib/query.ts';
import { Button } from '../../ui/controls/button.tsx';
import { useEncodings } from '../../ui/diff/encodings.ts';
import { monacoQuery } from '../../ui/diff/monaco-query.ts';
import type { LineView } from '../../ui/diff/monaco-views.tsx';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';

/** Lines that follow each other and have one author. */
interface Run {
  first: number;
  last: number;
  turn: ListedCheckpoint | undefined;
  unsure: boolean;
}

function runsOf({ lines, turns }: Blame): Run[] {
  const byId = new Map(turns.map((turn) => [turn.id, turn]));
  const runs: Run[] = [];
  for (const [position, { checkpointId, unsure = false }] of lines.entries()) {
    const [turn, open] = [byId.get(checkpointId ?? ''), runs.at(-1)];
    if (open && open.turn === turn && open.unsure === unsure) open.last++;
    else runs.push({ first: position + 1, last: position + 1, turn, unsure });
  }
  return runs;
}

function RunLabel({
  run: { first, last, turn, unsure },
  view,
  path,
}: {
  run: Run;
  view: LineView;
  path: string;
}): ReactNode {
  const { t } = useTranslation('find');
  // A long run keeps its label in sight.
  const top = Math.max(-1, view.topOf(first));
  const look = {
    style: { top, height: view.bottomOf(last) - top },
    className: 'absolute inset-x-0 flex items-start gap-2 overflow-hidden border-t px-3 text-xs/5 -outline-offset-2',
  };
  if (!turn) {
    return (
      <div {...look}>
        <span className="truncate text-muted">{t(unsure ? 'blame.notRecorded' : 'blame.noTurn')}</span>
      </div>
    );
  }
  const prompt = promptLine(turn.prompt);
  return (
    <Link
      {...toCheckpoint(turn, path)}
      {...look}
      title={unsure ? `${prompt}\n${t('blame.unsure')}` : prompt}
      className={`${look.className} @container hover:bg-selected`}
    >
      <span className="min-w-0 flex-1 truncate">{unsure ? `≈ ${prompt}` : prompt}</span>
      <span className="flex h-5 max-w-1/3 items-center @max-2xs:hidden">
        <AgentBadge source={turn.session.source} />
      </span>
      <Time atMs={turn.startedAtMs} className="shrink-0 text-muted tabular-nums @max-xs:hidden" />
    </Link>
  );
}

function BlamedText({ blame, side, path }: { blame: Blame; side: PresentSide; path: string }): ReactNode {
  const monaco = useQuery(monacoQuery);
  const content = useQuery(contentQuery(side.contentId));
  const [encodingOf] = useEncodings();
  const runs = useMemo(() => runsOf(blame), [blame]);
  const gutter = (view: LineView) =>
    runs
      .filter(({ first, last }) => last >= view.first && first <= view.last)
      .map((run) => <RunLabel key={run.first} {...{ run, view, path }} />);
  return (
    <Loaded query={monaco}>
      {({ OneSide }) => (
        <Loaded query={content}>
          {(bytes) => <OneSide path={path} text={new TextDecoder(encodingOf(side)).decode(bytes)} gutter={gutter} />}
        </Loaded>
      )}
    </Loaded>
  );
}

/** A version of a file, with the prompt behind each run of lines. */
export function BlameView({ path, at, sensitive }: { path: string; at: string; sensitive: boolean }): ReactNode {
  const { t } = useTranslation();
  const [covered, setCovered] = useState(sensitive);
  const query = useQuery({ ...queryFor(getBlame, { query: { path, at } }, HISTORY), staleTime: 0 });
  if (covered)
    return (
      <EmptyState
        icon={EyeOff}
        title={t('diff.covered')}
        action={<Button onClick={() => setCovered(false)}>{t('diff.uncover')}</Button>}
      />
    );
  return (
    <Loaded query={query}>
      {(blame) => blame.side.state === 'present' && <BlamedText blame={blame} side={blame.side} path={path} />}
    </Loaded>
  );
}
