import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Ellipsis, Pin as PinIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { listPins, type Pin } from '../../../../shared/api/pins.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { promptLine } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { pagesFor } from '../../lib/query.ts';
import { Button, IconButton } from '../../ui/controls/button.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Card, Page, Section } from '../../ui/layout/page.tsx';
import { usePinning } from '../../ui/pins/pinning.tsx';
import { ExpiringSection } from './expiring-section.tsx';
import { PinMenu } from './pin-menu.tsx';
import { SessionLine } from './session-line.tsx';

function PinBadges({ pin }: { pin: Pin }): ReactNode {
  const { t } = useTranslation('operations');
  return (
    <>
      {pin.pinnedBy === 'agent' && (
        <Badge tone="warn" title={t('pin.flagOnlyHint')}>
          {t('pin.flagOnly')}
        </Badge>
      )}
      {pin.onlyCopy && (
        <Badge tone="accent" title={t('pin.onlyCopyHint')}>
          {t('pin.onlyCopy')}
        </Badge>
      )}
      {pin.lacksConversation && <Badge title={t('pin.filesOnlyHint')}>{t('pin.filesOnly')}</Badge>}
      {pin.lostFileCount > 0 && (
        <Badge tone="warn" title={t('pin.lost', { count: pin.lostFileCount })}>
          {t('pin.partial')}
        </Badge>
      )}
    </>
  );
}

function PinRow({ pin }: { pin: Pin }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const pinning = usePinning();
  const trigger = <IconButton size="sm" icon={Ellipsis} label={t('pin.actions')} busy={pinning.busy} />;
  return (
    <div className="relative flex items-start gap-x-3 max-sm:flex-wrap py-2 pr-3 pl-4 hover:bg-canvas">
      <span className="w-7 shrink-0 text-muted tabular-nums">#{pin.number}</span>
      <div className="min-w-0 flex-1 max-sm:basis-4/5">
        <div className="flex items-center gap-2">
          <Link {...toCheckpoint(pin)} className="truncate rounded before:absolute before:inset-0">
            {pin.name && <span className="mr-2 font-medium">{pin.name}</span>}
            <span className={pin.name && 'text-muted'}>{promptLine(pin.prompt)}</span>
          </Link>
          <span className="relative flex gap-1">
            <PinBadges pin={pin} />
          </span>
        </div>
        {pin.note && <p className="wrap-anywhere line-clamp-2 whitespace-pre-wrap text-muted text-xs">{pin.note}</p>}
      </div>
      <div className="ml-auto flex h-5 shrink-0 items-center gap-2 text-muted text-xs">
        {t('common:count.files', { count: pin.fileCount })}
        <LineCounts lines={pin.lines} />
        <Time atMs={pin.startedAtMs} className="min-w-26 text-right" />
        <PinMenu pin={pin} pinning={pinning} trigger={trigger} />
      </div>
      {pinning.dialog}
    </div>
  );
}

function PinList({ pins }: { pins: Pin[] }): ReactNode {
  const { t } = useTranslation('operations');
  if (pins.length === 0) {
    return (
      <Card>
        <EmptyState icon={PinIcon} title={t('pinned.none')}>
          {t('pinned.noneHint')}
        </EmptyState>
      </Card>
    );
  }
  return [...new Map(pins.map(({ session }) => [session.id, session])).values()].map((session) => (
    <Card key={session.id}>
      <div className="bg-canvas px-4 py-2">
        <SessionLine session={session} />
      </div>
      {pins.map((pin) => pin.sessionId === session.id && <PinRow key={pin.id} pin={pin} />)}
    </Card>
  ));
}

export function PinnedScreen(): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const query = useInfiniteQuery(pagesFor(listPins, {}, HISTORY));
  return (
    <Page title={t('common:nav.pinned')} description={t('pinned.description')}>
      <ExpiringSection />
      <Section title={t('pinned.title')} description={t('pinned.hint')}>
        <Loaded query={query}>{(pins) => <PinList pins={pins} />}</Loaded>
        {query.hasNextPage && (
          <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            {t('common:showMore')}
          </Button>
        )}
      </Section>
    </Page>
  );
}
