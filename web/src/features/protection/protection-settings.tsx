import { useQuery } from '@tanstack/react-query';
import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Workspace } from '../../../../shared/api/history.ts';
import { getKeepRules, putKeepRules } from '../../../../shared/api/pins.ts';
import { workspacesQuery } from '../../lib/common-queries.ts';
import { formatDateTime } from '../../lib/format.ts';
import { queryFor, useAction } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ErrorNotice } from '../../ui/feedback/states.tsx';
import { Card, CardRow, Section } from '../../ui/layout/page.tsx';
import { ProblemText } from './problem-text.tsx';
import { ProtectButton } from './protect-button.tsx';
import { protectionQuery } from './queries.ts';

const FIRST_ROWS = 8;

function WorkspaceRow({ workspace, onStopPinning }: { workspace: Workspace; onStopPinning?(): void }): ReactNode {
  const { t } = useTranslation('protection');
  const shortPath = useShortPath();
  const { path, protectedAs, recordedAtMs } = workspace;
  const recorded = recordedAtMs ? t('recordedAt', { time: formatDateTime(recordedAtMs) }) : t('notYetRecorded');
  const folders = [protectedAs ?? path];
  return (
    <CardRow title={shortPath(path)} hint={protectedAs ? recorded : onStopPinning && t('onlyPinned')}>
      {onStopPinning && (
        <Button variant="ghost" onClick={onStopPinning}>
          {t('actions.stopPinning')}
        </Button>
      )}
      {protectedAs && (
        <Badge tone="success" icon={ShieldCheck}>
          {t('protected')}
        </Badge>
      )}
      {protectedAs && (
        <ProtectButton variant="ghost" request={{ kind: 'protect', folders }}>
          {t('actions.change')}
        </ProtectButton>
      )}
      {workspace.canBeProtected && (
        <ProtectButton request={{ kind: protectedAs ? 'unprotect' : 'protect', folders }}>
          {t(protectedAs ? 'actions.stop' : 'actions.protect')}
        </ProtectButton>
      )}
    </CardRow>
  );
}

export function ProtectionSettings(): ReactNode {
  const { t } = useTranslation('protection');
  const { all, problems = [] } = useQuery(protectionQuery).data ?? {};
  const pinned = useQuery(queryFor(getKeepRules, {}, { topics: ['settings'] })).data?.workspaces ?? [];
  const savePinned = useAction(putKeepRules, ['settings']);
  const [showsAll, setShowsAll] = useState(false);
  const workspaces = (useQuery(workspacesQuery).data ?? []).filter(
    (each) => each.canBeProtected || pinned.includes(each.path),
  );
  const shown = workspaces.filter(
    (each, at) => showsAll || at < FIRST_ROWS || each.protected || pinned.includes(each.path),
  );
  const folders = [...new Set(workspaces.flatMap(({ protectedAs }) => protectedAs ?? []))];
  const stopPinning = (path: string) =>
    savePinned.mutate({ body: { workspaces: pinned.filter((each) => each !== path) } });
  const repair = (
    <ProtectButton size="sm" className="text-ink" request={{ kind: 'protect', ...(all ? { all } : { folders }) }}>
      {t('actions.repair')}
    </ProtectButton>
  );
  return (
    <Section id="protection" title={t('title')} description={t('hint')}>
      {problems.map((problem) => (
        <Notice key={problem.path} tone="warn" action={repair}>
          <ProblemText problem={problem} />
        </Notice>
      ))}
      <Card>
        <CardRow title={t('all.title')} hint={t('all.hint')}>
          <ProtectButton request={{ kind: all ? 'unprotect' : 'protect', all: true }}>
            {t(all ? 'actions.stopAll' : 'actions.protectAll')}
          </ProtectButton>
        </CardRow>
        {shown.map((workspace) => (
          <WorkspaceRow
            key={workspace.id}
            workspace={workspace}
            onStopPinning={pinned.includes(workspace.path) ? () => stopPinning(workspace.path) : undefined}
          />
        ))}
      </Card>
      {shown.length < workspaces.length && (
        <Button onClick={() => setShowsAll(true)}>{t('actions.showAll', { total: workspaces.length })}</Button>
      )}
      <ErrorNotice error={savePinned.error} />
    </Section>
  );
}
