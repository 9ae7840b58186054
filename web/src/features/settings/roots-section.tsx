import { useQuery } from '@tanstack/react-query';
import { FolderPlus, Pencil, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type ExtraRoot, getRoots, putRoots } from '../../../../shared/api/roots.ts';
import { call } from '../../lib/api.ts';
import { storesQuery, useSource } from '../../lib/common-queries.ts';
import { localText } from '../../lib/language.ts';
import { invalidateTopics, queryFor, useAction } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button, IconButton } from '../../ui/controls/button.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { showToast, toastError } from '../../ui/layers/toasts.tsx';
import { Card, CardRow, Section } from '../../ui/layout/page.tsx';
import { ROOT_TOPICS, RootDialog } from './root-dialog.tsx';

const rootsQuery = queryFor(getRoots, {}, { topics: ['settings'] });

/** Reads the list afresh, since it may have changed while the toast was on show. */
async function addBack(root: ExtraRoot): Promise<void> {
  const { roots } = await call(getRoots);
  await call(putRoots, { body: { roots: [...roots, root] } });
  await invalidateTopics(ROOT_TOPICS);
}

function RootFacts({ root: { path, source, pathMap, options } }: { root: ExtraRoot }): ReactNode {
  const { t } = useTranslation('settings');
  const shortPath = useShortPath();
  const info = useSource(source ?? '');
  const facts = [
    source === null ? t('roots.wholeHome') : (info?.label ?? source),
    ...pathMap.map(({ from, to }) => `${from} → ${shortPath(to)}`),
    ...(info?.options ?? [])
      .filter(({ key }) => options[key])
      .map(({ key, label }) => `${localText(label)}: ${options[key]}`),
  ];
  const stores = useQuery(storesQuery).data?.items;
  const isEmpty = stores?.every(({ root, health }) => health === 'missing' || !root.startsWith(path));
  return (
    <>
      {[...new Set(facts)].map((fact) => (
        <p key={fact}>{fact}</p>
      ))}
      {isEmpty && <p className="text-warn">{t('roots.nothingFound')}</p>}
    </>
  );
}

export function RootsSection(): ReactNode {
  const { t } = useTranslation(['settings', 'common']);
  const shortPath = useShortPath();
  const query = useQuery(rootsQuery);
  const save = useAction(putRoots, ROOT_TOPICS);
  const [editing, setEditing] = useState<{ position: number }>();
  const roots = query.data?.roots ?? [];

  function remove(root: ExtraRoot): void {
    const undo = { label: t('common:undo'), onClick: () => addBack(root).catch(toastError) };
    save.mutate(
      { body: { roots: roots.filter((other) => other !== root) } },
      {
        onSuccess: () => showToast('message', t('roots.removed'), { description: root.path, action: undo }),
        onError: toastError,
      },
    );
  }
  const addButton = (
    <Button icon={FolderPlus} disabled={!query.data} onClick={() => setEditing({ position: roots.length })}>
      {t('roots.add')}
    </Button>
  );
  return (
    <Section id="roots" title={t('roots.title')} description={t('roots.description')} actions={addButton}>
      <Loaded query={query}>
        {() => (
          <Card>
            {roots.length === 0 && <p className="px-4 py-3 text-muted">{t('roots.none')}</p>}
            {roots.map((root, position) => (
              <CardRow key={position} title={shortPath(root.path)} hint={<RootFacts root={root} />}>
                <IconButton icon={Pencil} label={t('roots.edit')} onClick={() => setEditing({ position })} />
                <IconButton icon={X} label={t('roots.remove')} busy={save.isPending} onClick={() => remove(root)} />
              </CardRow>
            ))}
          </Card>
        )}
      </Loaded>
      {editing && <RootDialog roots={roots} position={editing.position} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}
