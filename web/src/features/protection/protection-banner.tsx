import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ShieldAlert, ShieldPlus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { putProtection } from '../../../../shared/api/protection.ts';
import { workspacesQuery } from '../../lib/common-queries.ts';
import { useAction } from '../../lib/query.ts';
import { buttonClass, IconButton } from '../../ui/controls/button.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ProblemText } from './problem-text.tsx';
import { ProtectButton } from './protect-button.tsx';
import { protectionQuery } from './queries.ts';

/** The most recent ones. The rest can be protected in Settings. */
const OFFERED = 20;

/** A failure to record or, until it is taken up or dismissed, the offer to protect. */
export function ProtectionBanner(): ReactNode {
  const { t } = useTranslation('protection');
  const { all, offerDismissed = true, problems = [] } = useQuery(protectionQuery).data ?? {};
  const workspaces = useQuery({ ...workspacesQuery, enabled: !offerDismissed }).data ?? [];
  const dismiss = useAction(putProtection, ['settings']);
  const [problem] = problems;
  if (problem) {
    const details = (
      <Link to="/settings" hash="protection" className={`${buttonClass({ size: 'sm' })} text-ink`}>
        {t('actions.details')}
      </Link>
    );
    return (
      <Notice banner tone="warn" icon={ShieldAlert} action={details}>
        <ProblemText problem={problem} />
      </Notice>
    );
  }
  const folders = workspaces.flatMap(({ path, canBeProtected }) => (canBeProtected ? path : [])).slice(0, OFFERED);
  if (offerDismissed || all || folders.length === 0 || workspaces.some((workspace) => workspace.protected)) return null;
  const actions = (
    <>
      <ProtectButton size="sm" className="text-ink" request={{ kind: 'protect', folders }}>
        {t('offer.action', { count: folders.length })}
      </ProtectButton>
      <IconButton
        size="sm"
        icon={X}
        label={t('offer.dismiss')}
        onClick={() => dismiss.mutate({ body: { offerDismissed: true } })}
      />
    </>
  );
  return (
    <Notice banner tone="accent" icon={ShieldPlus} action={actions}>
      {t('offer.text')}
    </Notice>
  );
}
