import type { editor as Monaco } from 'monaco-editor/editor';
import { type ReactNode, type Ref, useImperativeHandle, useLayoutEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { usePreference } from '../../lib/preference.ts';
import { foldPreference, wrapPreference } from './diff-preferences.ts';
import { createModel, type Lease, leaseDiffEditor, leaseEditor } from './monaco-setup.ts';

function useLeasedEditor<Editor>(lease: (parent: HTMLElement) => Lease<Editor>) {
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  useLayoutEffect(() => {
    if (!parent.current) return;
    const { editor, release } = lease(parent.current);
    setEditor(editor);
    return release;
  }, [lease]);
  return { editor, element: <div ref={parent} className="relative min-h-0 flex-1" /> };
}

export interface DiffHandle {
  goToChange(direction: 'next' | 'previous'): void;
}

interface TwoSidesProps {
  path: string;
  before: string;
  after: string;
  split: boolean;
  ref: Ref<DiffHandle>;
}

export function TwoSides({ path, before, after, split, ref }: TwoSidesProps): ReactNode {
  const { t } = useTranslation();
  const { editor, element } = useLeasedEditor(leaseDiffEditor);
  const wordWrap = usePreference(wrapPreference);
  const fold = usePreference(foldPreference) === 'on';
  useImperativeHandle(ref, () => ({ goToChange: (direction) => editor?.goToDiff(direction) }), [editor]);

  useLayoutEffect(() => {
    editor?.updateOptions({ renderSideBySide: split, diffWordWrap: wordWrap, hideUnchangedRegions: { enabled: fold } });
  }, [editor, split, wordWrap, fold]);

  useLayoutEffect(() => {
    if (!editor) return;
    const original = createModel(before, path);
    const modified = createModel(after, path);
    const viewModel = editor.createViewModel({ original, modified });
    let wanted = true;
    // Waiting for the diff spares a frame of plain, unfolded text.
    const shown = viewModel.waitForDiff().then(() => {
      if (!wanted) return;
      editor.setModel(viewModel);
      const labels: Monaco.IDiffEditorConstructionOptions = {
        originalAriaLabel: t('diff.before'),
        modifiedAriaLabel: t('diff.after'),
      };
      editor.updateOptions(labels);
    });
    return () => {
      wanted = false;
      editor.setModel(null);
      // Monaco throws if a model goes while its worker is still comparing it.
      void shown.finally(() => {
        for (const part of [viewModel, original, modified]) part.dispose();
      });
    };
  }, [editor, path, before, after, t]);

  return element;
}

interface OneSideProps {
  path: string;
  text: string;
  /** Left out where the other side is unknown or the same, so that nothing is claimed about a line. */
  tint?: 'added' | 'deleted';
}

export function OneSide({ path, text, tint }: OneSideProps): ReactNode {
  const { editor, element } = useLeasedEditor(leaseEditor);
  const wordWrap = usePreference(wrapPreference);

  useLayoutEffect(() => editor?.updateOptions({ wordWrap, ariaLabel: path }), [editor, wordWrap, path]);

  useLayoutEffect(() => {
    if (!editor) return;
    const model = createModel(text, path);
    editor.setModel(model);
    if (tint) {
      const className = `whole-file-${tint}`;
      const endLineNumber = model.getLineCount() - (text.endsWith('\n') ? 1 : 0);
      const range = { startLineNumber: 1, startColumn: 1, endLineNumber, endColumn: 1 };
      model.deltaDecorations([], [{ range, options: { isWholeLine: true, className, marginClassName: className } }]);
    }
    return () => {
      editor.setModel(null);
      model.dispose();
    };
  }, [editor, path, text, tint]);

  return element;
}
