import { ArrowRight, Plus, X } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type ExtraRoot, type PathMapping, putRoots } from '../../../../shared/api/roots.ts';
import { useSources } from '../../lib/common-queries.ts';
import { localText } from '../../lib/language.ts';
import { type Topic, useAction } from '../../lib/query.ts';
import { Button, IconButton } from '../../ui/controls/button.tsx';
import { Field, Input } from '../../ui/controls/input.tsx';
import { Select } from '../../ui/controls/select.tsx';
import { ErrorNotice } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';

export const ROOT_TOPICS: Topic[] = ['settings', 'status', 'history'];

const NEW_ROOT: ExtraRoot = { path: '', source: null, pathMap: [], options: {} };

function PathMapFields({
  pathMap,
  onChange,
}: {
  pathMap: PathMapping[];
  onChange(to: PathMapping[]): void;
}): ReactNode {
  const { t } = useTranslation('settings');
  const input = (mapping: PathMapping, index: number, end: keyof PathMapping, example: string) => (
    <Input
      aria-label={t(`roots.mapping.${end}`)}
      placeholder={t(`roots.mapping.${end}Example`, { example })}
      required={Boolean(mapping.from || mapping.to)}
      value={mapping[end]}
      onChange={({ target }) => onChange(pathMap.with(index, { ...mapping, [end]: target.value }))}
      className="flex-1"
    />
  );
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="mb-0.5 font-medium text-xs">{t('roots.mapping.title')}</legend>
      <p className="text-muted text-xs">{t('roots.mapping.hint')}</p>
      {pathMap.map((mapping, index) => (
        <div key={index} className="flex items-center gap-2">
          {input(mapping, index, 'from', '/workspace')}
          <ArrowRight className="text-muted" />
          {input(mapping, index, 'to', '~/projects/shop')}
          <IconButton
            icon={X}
            label={t('roots.mapping.remove')}
            onClick={() => onChange(pathMap.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} onClick={() => onChange([...pathMap, { from: '', to: '' }])}>
        {t('roots.mapping.add')}
      </Button>
    </fieldset>
  );
}

interface RootDialogProps {
  roots: ExtraRoot[];
  /** Which root to edit. One past the last adds a root. */
  position: number;
  onClose(): void;
}

export function RootDialog({ roots, position, onClose }: RootDialogProps): ReactNode {
  const { t } = useTranslation(['settings', 'common']);
  const formId = useId();
  const sources = useSources();
  const save = useAction(putRoots, ROOT_TOPICS);
  const [original] = useState(roots[position]);
  const [draft, setDraft] = useState(original ?? NEW_ROOT);
  const change = (changed: Partial<ExtraRoot>) => setDraft({ ...draft, ...changed });
  const optionFields = sources.find(({ source }) => source === draft.source)?.options ?? [];

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (save.isPending) return;
    const options = optionFields.map(({ key }) => [key, draft.options[key]?.trim()]).filter(([, value]) => value);
    const pathMap = draft.pathMap.filter(({ from, to }) => from || to);
    const root = { ...draft, pathMap, options: Object.fromEntries(options) };
    save.mutate(
      { body: { roots: original ? roots.toSpliced(position, 1, root) : [...roots, root] } },
      { onSuccess: onClose },
    );
  }
  const footer = (
    <>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button variant="primary" type="submit" form={formId} busy={save.isPending}>
        {t(original ? 'common:save' : 'common:add')}
      </Button>
    </>
  );
  return (
    <Dialog title={t(original ? 'roots.edit' : 'roots.add')} onClose={onClose} footer={footer}>
      <form id={formId} onSubmit={submit} className="space-y-4">
        <Field label={t('roots.path')} hint={t(draft.source ? 'roots.pathHintStore' : 'roots.pathHintHome')}>
          <Input required value={draft.path} onChange={({ target }) => change({ path: target.value })} />
        </Field>
        <Field label={t('roots.holds')}>
          <Select
            value={draft.source ?? ''}
            options={[
              { value: '', label: t('roots.wholeHome') },
              ...sources.map(({ source, label }) => ({ value: source, label })),
            ]}
            onChange={(source) => change({ source: source || null })}
          />
        </Field>
        {optionFields.map(({ key, label }) => (
          <Field key={key} label={localText(label)}>
            <Input
              placeholder={t('roots.optional')}
              value={draft.options[key] ?? ''}
              onChange={({ target }) => change({ options: { ...draft.options, [key]: target.value } })}
            />
          </Field>
        ))}
        <PathMapFields pathMap={draft.pathMap} onChange={(pathMap) => change({ pathMap })} />
        <ErrorNotice error={save.error} />
      </form>
    </Dialog>
  );
}
