import { FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { NewFolder } from '../../../../shared/api/continuing.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { Field, Textarea } from '../../ui/controls/input.tsx';
import { Checkbox } from '../../ui/controls/toggles.tsx';
import { GapList } from '../../ui/feedback/gaps-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';

const NAMED_FILES = 8;

export function FolderVerdict({
  folder: { branch, fileCount: count, doubts, gaps },
}: {
  folder: NewFolder;
}): ReactNode {
  const { t } = useTranslation('restore');
  const more = doubts.length > NAMED_FILES ? [t('verdict.more', { count: doubts.length - NAMED_FILES })] : [];
  return (
    <>
      <Notice icon={FolderGit2} title={t(branch ? 'continuing.worktree' : 'continuing.plainFolder', { count, branch })}>
        {t('continuing.notCopied')}
      </Notice>
      {doubts.length > 0 && (
        <Notice tone="warn" title={t('continuing.guessed')}>
          {[...doubts.slice(0, NAMED_FILES), ...more].join(', ')}
        </Notice>
      )}
      {gaps.length > 0 && (
        <Notice tone="warn" title={t('verdict.causes.gaps')}>
          <GapList gaps={gaps} />
        </Notice>
      )}
    </>
  );
}

interface NoteEditorProps {
  note: string;
  rows: number;
  onEdit(note: string): void;
  summary: boolean;
  onSummary(summary: boolean): void;
}

export function NoteEditor({ note, rows, onEdit, summary, onSummary }: NoteEditorProps): ReactNode {
  const { t } = useTranslation('restore');
  return (
    <div className="space-y-2">
      <Field label={t('continuing.note')}>
        <Textarea
          rows={rows}
          maxLength={LIMITS.noteChars}
          value={note}
          onChange={(event) => onEdit(event.target.value)}
          className="text-xs/5"
        />
      </Field>
      <Checkbox label={t('continuing.summary')} checked={summary} onChange={onSummary} />
    </div>
  );
}
