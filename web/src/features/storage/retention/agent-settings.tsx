import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { listAgentSettings, type StoreSettings } from '../../../../../shared/api/storage.ts';
import type { AgentSetting } from '../../../../../shared/model.ts';
import { useSource } from '../../../lib/common-queries.ts';
import { localText } from '../../../lib/language.ts';
import { useApplyPlan, usePlan } from '../../../lib/plans.ts';
import { queryFor } from '../../../lib/query.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Input } from '../../../ui/controls/input.tsx';
import { Switch } from '../../../ui/controls/toggles.tsx';
import { SettingChanges } from '../../../ui/facts/setting-changes.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { ErrorNotice, Loaded } from '../../../ui/feedback/states.tsx';
import { Dialog } from '../../../ui/layers/dialog.tsx';
import { toastOutcome } from '../../../ui/layers/undo-toast.ts';
import { Card, CardRow, Section } from '../../../ui/layout/page.tsx';

type Values = Record<string, AgentSetting['value']>;

interface ChangeDialogProps {
  storeId: string;
  agent: string;
  values: Values;
  onClose(): void;
}

function ChangeDialog({ storeId, agent, values, onClose }: ChangeDialogProps): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const short = useShortPath();
  const plan = usePlan({ kind: 'agent-settings', storeId, values });
  const settings = plan.data?.cleanup?.settings ?? [];
  const restartNote = settings.find((setting) => setting.restartNote)?.restartNote;
  const apply = useApplyPlan((outcome) => {
    toastOutcome(t('agentSettings.changed', { agent }), outcome, restartNote && localText(restartNote));
    onClose();
  });
  const footer = (
    <>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        busy={apply.isPending}
        disabled={plan.isFetching || !plan.data}
        onClick={() => plan.data && apply.mutate(plan.data.id)}
      >
        {t('agentSettings.write')}
      </Button>
    </>
  );
  return (
    <Dialog
      size="sm"
      title={t('agentSettings.confirm', { agent })}
      description={settings[0] && t('agentSettings.file', { file: short(settings[0].file) })}
      footer={footer}
      onClose={onClose}
    >
      <Loaded query={plan}>
        {() => (
          <SettingChanges
            agent={agent}
            changes={settings.map((each) => ({ ...each, from: each.value, to: each.newValue }))}
          />
        )}
      </Loaded>
      {restartNote && <Notice>{localText(restartNote)}</Notice>}
      <ErrorNotice error={apply.error} />
    </Dialog>
  );
}

function SettingControl({ setting, onChange }: { setting: AgentSetting; onChange(value: number | boolean): void }) {
  const { label, value, min, max } = setting;
  if (typeof value === 'boolean')
    return <Switch hideLabel label={localText(label)} checked={value} onChange={onChange} />;
  return (
    <Input
      required
      type="number"
      aria-label={localText(label)}
      className="w-24"
      {...{ min, max }}
      defaultValue={value}
      onChange={(event) => onChange(event.target.valueAsNumber)}
    />
  );
}

function StoreCard({ store: { storeId, source, root, settings, failure } }: { store: StoreSettings }): ReactNode {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  const agent = useSource(source)?.label ?? source;
  const [typed, setTyped] = useState<Values>({});
  const [confirming, setConfirming] = useState(false);
  const values = Object.fromEntries(
    settings.flatMap(({ key, value }) => ((typed[key] ?? value) === value ? [] : [[key, typed[key] ?? value]])),
  );
  return (
    <>
      <form
        aria-label={agent}
        onSubmit={(event) => {
          event.preventDefault();
          setConfirming(true);
        }}
      >
        <Card>
          <div className="flex h-10 items-center gap-2 bg-canvas px-4">
            <h3 className="shrink-0 font-medium">{agent}</h3>
            <span className="flex-1 truncate text-muted text-xs">{short(settings[0]?.file ?? root)}</span>
            <Button type="submit" size="sm" disabled={Object.keys(values).length === 0}>
              {t('agentSettings.change')}
            </Button>
          </div>
          {failure && (
            <Notice banner tone="warn">
              {failure}
            </Notice>
          )}
          {settings.map(
            ({ key, note }) =>
              note && (
                <Notice key={key} banner tone="warn">
                  {localText(note)}
                </Notice>
              ),
          )}
          {settings.map((setting) => (
            <CardRow key={setting.key} title={localText(setting.label)} hint={<code>{setting.key}</code>}>
              {setting.isDefault && !(setting.key in values) && (
                <span className="text-muted text-xs">{t('agentSettings.default')}</span>
              )}
              <SettingControl
                setting={{
                  ...setting,
                  value: typeof setting.value === 'boolean' ? (typed[setting.key] ?? setting.value) : setting.value,
                }}
                onChange={(value) => setTyped({ ...typed, [setting.key]: value })}
              />
            </CardRow>
          ))}
        </Card>
      </form>
      {confirming && <ChangeDialog {...{ storeId, agent, values }} onClose={() => setConfirming(false)} />}
    </>
  );
}

export function AgentSettings(): ReactNode {
  const { t } = useTranslation('storage');
  const stores = useQuery({ ...queryFor(listAgentSettings, {}, { topics: ['operations', 'storage'] }), staleTime: 0 });
  if (stores.data?.items.length === 0) return null;
  return (
    <Section title={t('agentSettings.title')} description={t('agentSettings.hint')}>
      <Loaded query={stores}>
        {({ items }) => items.map((store) => <StoreCard key={JSON.stringify(store)} store={store} />)}
      </Loaded>
    </Section>
  );
}
