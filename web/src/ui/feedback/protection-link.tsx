import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ShieldCheck, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { workspacesQuery } from '../../lib/common-queries.ts';
import { formatMoment } from '../../lib/format.ts';

const useWorkspace = (path: string | null) =>
  useQuery(workspacesQuery).data?.find((workspace) => workspace.path === path);

/** Whether a workspace is protected, and when it was last recorded. */
export function ProtectionLink({ path }: { path: string | null }): ReactNode {
  const { t } = useTranslation('protection');
  const workspace = useWorkspace(path);
  if (!workspace?.canBeProtected) return null;
  const Icon = workspace.protected ? ShieldCheck : ShieldOff;
  const { recordedAtMs } = workspace;
  return (
    <Link to="/settings" hash="protection" className="inline-flex items-center gap-1.5 hover:underline">
      <Icon className={workspace.protected ? 'size-3 text-added' : 'size-3'} />
      {recordedAtMs
        ? t('protectedAt', { time: formatMoment(recordedAtMs) })
        : t(workspace.protected ? 'protected' : 'notProtected')}
    </Link>
  );
}

/** For where a turn was not recorded whole. */
export function ProtectionAdvice({ path }: { path: string | null }): ReactNode {
  const { t } = useTranslation('protection');
  const workspace = useWorkspace(path);
  if (!workspace?.canBeProtected || workspace.protected) return null;
  return (
    <Link to="/settings" hash="protection" className="underline">
      {t('advice')}
    </Link>
  );
}
