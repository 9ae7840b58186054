import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Command } from 'cmdk';
import { ArrowRight, FileDiff, ListFilter, Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { listFiles } from '../../../../shared/api/files.ts';
import { type SearchQuery, search } from '../../../../shared/api/search.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { toFileHistory } from '../../lib/links.ts';
import { queryFor } from '../../lib/query.ts';
import { FoundFile } from '../../ui/facts/found-file.tsx';
import { ErrorNotice } from '../../ui/feedback/states.tsx';
import { DialogFrame } from '../../ui/layers/dialog.tsx';
import { Hit, keyOfHit, linkToHit } from './hit.tsx';

const SCREENS = ['history', 'workspace', 'files', 'compare', 'pinned', 'storage', 'activity', 'settings'] as const;

interface Entry {
  key: string;
  content: ReactNode;
  open(): unknown;
}

function useHits(q: string, kind: SearchQuery['kind'], limit: number) {
  return useQuery({ ...queryFor(search, { query: { q, kind, limit } }, HISTORY), placeholderData: keepPreviousData });
}

function useGroups(q: string) {
  const { t } = useTranslation(['find', 'common']);
  const navigate = useNavigate();
  const files = useQuery({
    ...queryFor(listFiles, { query: { q, limit: 4 } }, HISTORY),
    placeholderData: keepPreviousData,
  });
  const [sessions, turns] = [useHits(q, 'session', 3), useHits(q, 'checkpoint', 6)];
  const hitEntries = ({ data }: typeof turns): Entry[] =>
    (data?.items ?? []).map((hit) => ({
      key: keyOfHit(hit),
      content: <Hit hit={hit} />,
      open: () => navigate(linkToHit(hit)),
    }));
  const plainEntry = (key: string, Icon: typeof Search, label: string, open: Entry['open']): Entry => ({
    key,
    open,
    content: (
      <>
        <Icon className="mt-0.75 text-muted" />
        {label}
      </>
    ),
  });
  const screens = SCREENS.map((name) => ({ name, label: t(`common:nav.${name}`) }))
    .filter(({ label }) => label.toLowerCase().startsWith(q.toLowerCase()))
    .map(({ name, label }) => plainEntry(name, ArrowRight, label, () => navigate({ to: `/${name}` })));
  const fileEntries = (files.data?.items ?? []).map((file) => ({
    key: file.id,
    content: <FoundFile file={file} />,
    open: () => navigate(toFileHistory(file.path)),
  }));
  const groups: [string, Entry[]][] = [
    [t(q ? 'search.groups.files' : 'search.groups.recentFiles'), fileEntries],
    [t('search.groups.sessions'), hitEntries(sessions)],
    [t('search.groups.checkpoints'), hitEntries(turns)],
    [t('search.groups.screens'), screens],
  ];
  const everything = plainEntry('all', ListFilter, t('search.withFilters'), () =>
    navigate({ to: '/search', search: { q: q || undefined } }),
  );
  const inChanges = plainEntry('changes', FileDiff, t('search.changes.forText', { text: q.slice(0, 60) }), () =>
    navigate({ to: '/search', search: { q, in: 'changes' } }),
  );
  const queries = [files, sessions, turns];
  return {
    groups: groups.filter(([, entries]) => entries.length > 0),
    further: q ? [everything, inChanges] : [everything],
    error: queries.find(({ error }) => error)?.error,
    settled: queries.every(({ isPending, isPlaceholderData }) => !isPending && !isPlaceholderData),
  };
}

export function PaletteDialog({ onClose }: { onClose(): void }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const [typed, setTyped] = useState('');
  const [chosenKey, choose] = useState<string>();
  const { groups, further, error, settled } = useGroups(typed.trim());
  const entries = [...groups.flatMap(([, each]) => each), ...further];
  const selected = entries.find(({ key }) => key === chosenKey) ?? entries[0];
  const leaveFor = (entry: Entry | undefined) => {
    onClose();
    entry?.open();
  };
  // Enter can come before the answers to what was typed, and is then meant for those.
  const [entered, setEntered] = useState(false);
  const openSelected = useEffectEvent(() => leaveFor(selected));
  useEffect(() => {
    if (entered && settled) openSelected();
  }, [entered, settled]);

  const item = (entry: Entry) => (
    <Command.Item
      key={entry.key}
      value={entry.key}
      onSelect={() => (settled ? leaveFor(entry) : setEntered(true))}
      className="flex cursor-pointer gap-2.5 rounded-md px-2.5 py-1.5 aria-selected:bg-selected"
    >
      {entry.content}
    </Command.Item>
  );
  return (
    <DialogFrame onClose={onClose}>
      <Dialog.Title className="sr-only">{t('common:nav.search')}</Dialog.Title>
      <Command
        label={t('search.placeholder')}
        shouldFilter={false}
        vimBindings={false}
        loop
        // Answers arrive after the keystroke, so the first entry stays selected until the user moves.
        value={selected?.key}
        onValueChange={(key) => settled && choose(key === entries[0]?.key ? undefined : key)}
        className="flex min-h-0 flex-col outline-none"
      >
        <div className="flex shrink-0 items-center gap-2.5 border-b px-4">
          <Search className="size-4 text-muted" />
          <Command.Input
            value={typed}
            onValueChange={(text) => {
              setTyped(text);
              choose(undefined);
            }}
            maxLength={LIMITS.queryChars}
            placeholder={t('search.placeholder')}
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-faint"
          />
        </div>
        <ErrorNotice error={error} />
        {groups.length === 0 && settled && (
          <p className="px-4 pt-6 pb-4 text-center text-muted">{t('search.nothing')}</p>
        )}
        <Command.List
          label={t('search.results')}
          className="min-h-0 scroll-py-12 overflow-y-auto px-1.5 pt-1.5 outline-none"
        >
          {groups.map(([heading, each]) => (
            <Command.Group
              key={heading}
              value={heading}
              heading={<span className="block px-2.5 pt-2 pb-1 font-medium text-muted text-xs">{heading}</span>}
            >
              {each.map(item)}
            </Command.Group>
          ))}
          <div className="sticky bottom-0 -mx-1.5 mt-1.5 border-t bg-raised p-1.5">{further.map(item)}</div>
        </Command.List>
      </Command>
    </DialogFrame>
  );
}
