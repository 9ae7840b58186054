import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { FileX, MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { parsePoint, type TurnPoint, WORKSPACE_POINT } from '../../../../shared/api/compare.ts';
import type { FileHistory, FileVersion } from '../../../../shared/api/files.ts';
import type { Side } from '../../../../shared/model.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { buttonClass } from '../../ui/controls/button.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { Select } from '../../ui/controls/select.tsx';
import { FileDiff } from '../../ui/diff/file-diff.tsx';
import { EmptyState } from '../../ui/feedback/states.tsx';
import { BlameView } from './blame-view.tsx';
import { causeOf } from './version-row.tsx';

export interface RecordedVersion extends TurnPoint {
  sessionId: string;
  path: string;
  known: boolean;
}

export type VersionActions = (version: RecordedVersion) => ReactNode;

/** Shows the version by itself. */
const NOTHING = 'nothing';
/** A version that the workspace alone has is named by the same point, so the disk needs another word. */
const NOW = 'now';
const NO_SIDE: Side = { state: 'unknown', reason: 'not-recorded' };

interface VersionViewerProps {
  history: FileHistory;
  version: FileVersion;
  actions: VersionActions;
}

export function VersionViewer({ history, version, actions }: VersionViewerProps): ReactNode {
  const { t } = useTranslation('find');
  const search = useSearch({ from: '/files' });
  const navigate = useNavigate({ from: '/files' });
  const { path, displayPath, sensitive, versions, onDisk } = history;
  const labelled = versions.map((each, index) => ({
    ...each,
    label: history.isWhole ? `v${versions.length - index}` : '…',
  }));
  const pointed = (point: string | null | undefined) => labelled.find((each) => each.point === point);
  const others = labelled.filter(({ point }) => point !== version.point && point !== WORKSPACE_POINT);
  const options = [
    { value: NOTHING, label: t('files.against.nothing') },
    { value: '', label: t('files.against.previous') },
    { value: NOW, label: t('files.against.workspace') },
    ...others.map((each) => ({
      value: each.point,
      label: t('files.against.version', { label: each.label, cause: causeOf(each).slice(0, 60) }),
    })),
  ];
  const against = options.find(({ value }) => value === search.against)?.value ?? '';

  const own = { side: version.side, label: pointed(version.point)?.label ?? '' };
  const other =
    against === NOW ? { side: onDisk, label: t('compare.workspaceNow') } : pointed(against || version.previous);
  const [before, after] = against === NOW && other ? [own, other] : [other, own];
  const change = { path, displayPath, sensitive, lines: null, before: before?.side ?? NO_SIDE, after: after.side };
  const turnPoint = parsePoint(version.point);
  const isEmpty = version.side.state === 'absent' && other?.side.state !== 'present';

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-2 border-b p-2 pl-4">
        <Segmented
          label={t('blame.view')}
          value={search.view ?? 'changes'}
          options={[
            { value: 'changes', label: t('blame.changes') },
            { value: 'blame', label: t('blame.title') },
          ]}
          onChange={(view) =>
            navigate({ search: { ...search, view: view === 'blame' ? view : undefined }, replace: true })
          }
        />
        {!search.view && (
          <Select
            aria-label={t('files.against.label')}
            value={against}
            options={options}
            onChange={(value) => navigate({ search: { ...search, against: value || undefined }, replace: true })}
            className="w-52"
          />
        )}
        <span className="flex-1" />
        {version.turn && (
          <Link {...toCheckpoint(version.turn, path)} className={buttonClass({ variant: 'ghost' })}>
            <MessageSquare />
            {t('files.openTurn')}
          </Link>
        )}
        {turnPoint &&
          version.turn &&
          actions({ ...turnPoint, sessionId: version.turn.sessionId, path, known: version.side.state !== 'unknown' })}
      </div>
      {isEmpty ? (
        <EmptyState icon={FileX} title={t(version.origin === 'original' ? 'files.didNotExist' : 'files.noFile')} />
      ) : search.view && version.side.state === 'present' ? (
        <BlameView
          key={version.point}
          path={path}
          sensitive={sensitive}
          at={version.current ? WORKSPACE_POINT : version.point}
        />
      ) : (
        <FileDiff change={change} single={!before} labels={{ before: before?.label ?? '', after: after.label }} />
      )}
    </div>
  );
}
