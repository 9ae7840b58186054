import { t } from 'i18next';
import type { ReactNode } from 'react';
import type { ExportNotes, LeftOutReason } from '../../../../shared/api/export.ts';
import { UnknownReason } from '../../../../shared/reasons.ts';
import { Checkbox } from '../../ui/controls/toggles.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';

function whyLeftOut(reason: LeftOutReason): string {
  const unknown = UnknownReason.safeParse(reason).data;
  if (unknown) return t(`unknownReasons.${unknown}`);
  return t(`export.reasons.${reason as Exclude<LeftOutReason, UnknownReason>}`, { ns: 'find' });
}

interface NoteListProps {
  title: string;
  tone: 'warn' | 'neutral';
  notes: { path: string; why: string }[];
}

function NoteList({ title, tone, notes }: NoteListProps): ReactNode {
  if (notes.length === 0) return null;
  const pathsFor = (why: string) => notes.filter((note) => note.why === why).map(({ path }) => path);
  return (
    <Notice tone={tone} title={title}>
      <dl className="space-y-1">
        {[...new Set(notes.map(({ why }) => why))].map((why) => (
          <div key={why}>
            <dt>{why}</dt>
            <dd className="text-ink">{pathsFor(why).join(', ')}</dd>
          </div>
        ))}
      </dl>
    </Notice>
  );
}

interface ExportNotesViewProps {
  notes: ExportNotes;
  /** The keys of the secret-looking files that are ticked. */
  kept: string[];
  onKeep(keys: string[]): void;
}

export function ExportNotesView({
  notes: { secrets, leftOut, inferred },
  kept,
  onKeep,
}: ExportNotesViewProps): ReactNode {
  return (
    <>
      {secrets.length > 0 && (
        <fieldset className="space-y-1">
          <legend className="font-medium text-xs">{t('export.secrets', { ns: 'find' })}</legend>
          {secrets.map(({ path, key }) => (
            <Checkbox
              key={key}
              label={path}
              checked={kept.includes(key)}
              onChange={(checked) => onKeep(checked ? [...kept, key] : kept.filter((each) => each !== key))}
            />
          ))}
        </fieldset>
      )}
      <NoteList
        title={t('export.leftOut', { ns: 'find' })}
        tone="warn"
        notes={leftOut.map(({ path, reason }) => ({ path, why: whyLeftOut(reason) }))}
      />
      <NoteList
        title={t('export.inferred', { ns: 'find' })}
        tone="neutral"
        notes={inferred.map(({ path, reason }) => ({ path, why: t(`inferredReasons.${reason}`) }))}
      />
    </>
  );
}
