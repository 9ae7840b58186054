import { useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { getKeepRules, putKeepRules } from '../../../../shared/api/pins.ts';
import { workspacesQuery } from '../../lib/common-queries.ts';
import { queryFor, useAction } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Card, CardRow, Section } from '../../ui/page.tsx';
import { Select } from '../../ui/select.tsx';
import { ErrorNotice, Loaded } from '../../ui/states.tsx';

function Rules({ kept }: { kept: string[] }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const shortPath = useShortPath();
  const save = useAction(putKeepRules, ['settings']);
  const others = useQuery(workspacesQuery).data?.filter(({ path }) => !kept.includes(path)) ?? [];
  const [picked, setPicked] = useState('');
  const next = (others.find(({ path }) => path === picked) ?? others[0])?.path;
  const keep = (workspaces: string[]) => save.mutate({ body: { workspaces } });
  return (
    <>
      <Card>
        {kept.map((path) => (
          <CardRow key={path} title={shortPath(path)}>
            <IconButton icon={X} label={t('rules.remove')} onClick={() => keep(kept.filter((each) => each !== path))} />
          </CardRow>
        ))}
        <div className="flex items-center gap-2 px-4 py-3">
          <p className="min-w-0 flex-1 text-muted">{t(kept.length === 0 ? 'rules.none' : 'rules.stays')}</p>
          {next !== undefined && (
            <>
              <Select
                aria-label={t('rules.workspace')}
                className="max-w-64"
                value={next}
                options={others.map(({ path }) => ({ value: path, label: shortPath(path) }))}
                onChange={setPicked}
              />
              <Button busy={save.isPending} onClick={() => keep([...kept, next])}>
                {t('rules.add')}
              </Button>
            </>
          )}
        </div>
      </Card>
      <ErrorNotice error={save.error} />
    </>
  );
}

export function KeepRulesSettings(): ReactNode {
  const { t } = useTranslation('operations');
  const query = useQuery(queryFor(getKeepRules, {}, { topics: ['settings'] }));
  return (
    <Section id="keep-rules" title={t('rules.title')} description={t('rules.hint')}>
      <Loaded query={query}>{({ workspaces }) => <Rules kept={workspaces} />}</Loaded>
    </Section>
  );
}
