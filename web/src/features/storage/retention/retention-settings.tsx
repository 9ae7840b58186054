import { useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import {
  hasAnyLimit,
  putRetention,
  type RetentionLimits,
  type RetentionPolicy,
} from '../../../../../shared/api/retention.ts';
import { workspacesQuery } from '../../../lib/common-queries.ts';
import { useAction } from '../../../lib/query.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Button, IconButton } from '../../../ui/controls/button.tsx';
import { Select } from '../../../ui/controls/select.tsx';
import { Switch } from '../../../ui/controls/toggles.tsx';
import { FilePath } from '../../../ui/facts/file-path.tsx';
import { ErrorNotice, Loaded } from '../../../ui/feedback/states.tsx';
import { Card, CardRow, Section } from '../../../ui/layout/page.tsx';
import { CleanButton } from '../cleanup/clean-button.tsx';
import { policyQuery } from '../queries.ts';
import { DaysSelect, LimitSelect, SizeSelect } from './limit-select.tsx';
import { RetentionPreview } from './retention-preview.tsx';

const LIMIT_NAMES = ['keepLatest', 'maxAgeDays', 'maxBytes'] as const;

interface LimitControlProps {
  name: keyof RetentionLimits;
  /** Tells one workspace's controls from another's for screen readers. */
  workspace?: string;
  limits: RetentionLimits;
  onChange(change: Partial<RetentionLimits>): void;
}

function LimitControl({ name, workspace, limits, onChange }: LimitControlProps): ReactNode {
  const { t } = useTranslation('storage');
  const label = [t(`retention.${name}`), workspace].filter(Boolean).join(', ');
  const props = {
    label,
    offLabel: workspace && t(`retention.${name}Off`),
    value: limits[name],
    onChange: (value: number | null) => onChange({ [name]: value }),
  };
  if (name === 'maxBytes') return <SizeSelect {...props} />;
  if (name === 'maxAgeDays') return <DaysSelect {...props} presets={[1, 7, 14, 30, 60, 90, 180, 365]} />;
  return (
    <LimitSelect
      {...props}
      presets={[10, 20, 30, 50, 100, 200]}
      format={(count) => t('limits.latest', { count })}
      unit={t('limits.latestUnit')}
    />
  );
}

interface EditorProps {
  policy: RetentionPolicy;
  onChange(change: Partial<RetentionPolicy>): void;
}

function Overrides({ policy, onChange }: EditorProps): ReactNode {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  const { overrides, keepLatest, maxAgeDays, maxBytes } = policy;
  const free = (useQuery(workspacesQuery).data ?? []).filter(
    ({ path }) => !overrides.some(({ workspace }) => workspace === path),
  );
  return (
    <div>
      <CardRow title={t('retention.overrides')} hint={t('retention.overridesHint')}>
        <Select
          aria-label={t('retention.addOverride')}
          className="w-36"
          value=""
          disabled={free.length === 0}
          options={[
            { value: '', label: t('retention.addOverride') },
            ...free.map(({ path }) => ({ value: path, label: short(path) })),
          ]}
          onChange={(workspace) =>
            onChange({ overrides: [...overrides, { workspace, keepLatest, maxAgeDays, maxBytes }] })
          }
        />
      </CardRow>
      {overrides.map((override) => (
        <div key={override.workspace} className="flex flex-wrap items-center justify-end gap-2 px-4 pb-3">
          <FilePath path={override.workspace} className="min-w-24 flex-1" />
          {LIMIT_NAMES.map((name) => (
            <LimitControl
              key={name}
              name={name}
              workspace={short(override.workspace)}
              limits={override}
              onChange={(change) =>
                onChange({ overrides: overrides.map((each) => (each === override ? { ...each, ...change } : each)) })
              }
            />
          ))}
          <IconButton
            icon={X}
            label={t('retention.removeOverride', { workspace: short(override.workspace) })}
            onClick={() => onChange({ overrides: overrides.filter((each) => each !== override) })}
          />
        </div>
      ))}
    </div>
  );
}

function RetentionEditor({ saved, bySession }: { saved: RetentionPolicy; bySession: boolean }): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const [changes, setChanges] = useState<Partial<RetentionPolicy>>({});
  const save = useAction(putRetention, ['settings']);
  const policy = { ...saved, ...changes };
  const isChanged = JSON.stringify(policy) !== JSON.stringify(saved);
  const change = (more: Partial<RetentionPolicy>) => setChanges({ ...changes, ...more });
  const discard = () => setChanges({});
  return (
    <>
      <Card>
        {LIMIT_NAMES.map((name) => (
          <CardRow key={name} title={t(`retention.${name}`)} hint={t(`retention.${name}Hint`)}>
            <LimitControl name={name} limits={policy} onChange={change} />
          </CardRow>
        ))}
        <Overrides policy={policy} onChange={change} />
        <CardRow title={t('retention.auto')} hint={t('retention.autoHint')}>
          <Switch hideLabel label={t('retention.auto')} checked={policy.auto} onChange={(auto) => change({ auto })} />
        </CardRow>
        <div className="flex items-center gap-2 bg-canvas px-4 py-2.5">
          <p role="status" className="flex-1 text-muted text-xs">
            {t(isChanged ? 'retention.unsaved' : hasAnyLimit(saved) ? 'retention.saved' : 'retention.off')}
          </p>
          {isChanged && <Button onClick={discard}>{t('retention.discard')}</Button>}
          <Button
            variant={isChanged ? 'primary' : 'secondary'}
            disabled={!isChanged}
            busy={save.isPending}
            onClick={() => save.mutate({ body: changes }, { onSuccess: discard })}
          >
            {t('common:save')}
          </Button>
          <CleanButton disabled={isChanged || !hasAnyLimit(saved)} request={{ kind: 'retention' }}>
            {t('retention.run')}
          </CleanButton>
        </div>
      </Card>
      <ErrorNotice error={save.error} />
      {hasAnyLimit(policy) && <RetentionPreview policy={policy} bySession={bySession} />}
    </>
  );
}

/** With `bySession`, the preview lists each session and its checkpoints. */
export function RetentionSettings({ bySession = false }: { bySession?: boolean }): ReactNode {
  const { t } = useTranslation('storage');
  const policy = useQuery(policyQuery);
  return (
    <Section id="retention" title={t('views.retention')} description={t('retention.hint')}>
      <Loaded query={policy}>{(saved) => <RetentionEditor saved={saved} bySession={bySession} />}</Loaded>
    </Section>
  );
}
