import type { editor as Monaco } from 'monaco-editor/editor';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { useTranslation } from 'react-i18next';
import { usePreference } from '../../lib/preference.ts';
import { LoadingState } from '../feedback/states.tsx';
import { type DiffTexts, drawAhead, editorFor } from './diff-editors.ts';
import { foldPreference, wrapPreference } from './diff-preferences.ts';
import { createEditor, createHost, createModel } from './monaco-setup.ts';

const FRAME = 'relative min-h-0 flex-1 overflow-hidden';

/** Lets the diff on show paint, and a user who is stepping quickly pass by. */
const DRAW_AHEAD_MS = 250;

const sizeOf = (frame: HTMLElement): Monaco.IDimension => ({ width: frame.clientWidth, height: frame.clientHeight });

/** Puts an editor in the frame, at the frame's size. Returns a function that takes it out again. */
function place({ editor, host }: { editor: Monaco.IEditor; host: HTMLElement }, frame: HTMLElement): () => void {
  const fit = () => editor.layout(sizeOf(frame));
  const observer = new ResizeObserver(fit);
  frame.append(host);
  fit();
  observer.observe(frame);
  return () => {
    observer.disconnect();
    host.remove();
  };
}

export interface DiffHandle {
  goToChange(direction: 'next' | 'previous'): void;
}

interface TwoSidesProps {
  texts: DiffTexts;
  /** What is likely to be shown next. */
  upcoming: DiffTexts | undefined;
  split: boolean;
  ref: Ref<DiffHandle>;
}

export function TwoSides({ texts, upcoming, split, ref }: TwoSidesProps): ReactNode {
  const { t } = useTranslation();
  const frame = useRef<HTMLDivElement>(null);
  const shown = useRef<Monaco.IDiffEditor>(undefined);
  const [comparing, setComparing] = useState(false);
  const diffWordWrap = usePreference(wrapPreference);
  const fold = usePreference(foldPreference) === 'on';
  const options = useMemo(
    () => ({ renderSideBySide: split, diffWordWrap, hideUnchangedRegions: { enabled: fold } }),
    [split, diffWordWrap, fold],
  );
  useImperativeHandle(ref, () => ({ goToChange: (direction) => shown.current?.goToDiff(direction) }), []);

  useLayoutEffect(() => {
    if (!frame.current) return;
    const lease = editorFor(texts, options);
    const takeOut = place(lease, frame.current);
    lease.inUse = true;
    shown.current = lease.editor;
    // Monaco keeps these only when they are set after the model.
    const labels: Monaco.IDiffEditorConstructionOptions = {
      originalAriaLabel: t('diff.before'),
      modifiedAriaLabel: t('diff.after'),
    };
    setComparing(!lease.isReady);
    void lease.ready.then(() => {
      lease.editor.updateOptions(labels);
      if (shown.current === lease.editor) setComparing(!lease.isReady);
    });
    return () => {
      takeOut();
      lease.inUse = false;
    };
  }, [texts, options, t]);

  useEffect(() => {
    if (!upcoming) return;
    const timer = setTimeout(() => frame.current && drawAhead(upcoming, options, sizeOf(frame.current)), DRAW_AHEAD_MS);
    return () => clearTimeout(timer);
  }, [upcoming, options]);

  return (
    <div ref={frame} className={FRAME}>
      {comparing && (
        <div className="absolute inset-0 z-10 flex bg-surface">
          <LoadingState />
        </div>
      )}
    </div>
  );
}

interface OneSideProps {
  path: string;
  text: string;
  /** Left out where the other side is unknown or the same, so that nothing is claimed about a line. */
  tint?: 'added' | 'deleted';
  /** Draws a column beside the lines, again whenever they move. */
  gutter?(view: LineView): ReactNode;
}

/** The lines on show, from 1, and where each is from the top of the frame. */
export interface LineView {
  first: number;
  last: number;
  topOf(line: number): number;
  bottomOf(line: number): number;
}

function viewOf(editor: Monaco.ICodeEditor): LineView | undefined {
  const [range] = editor.getVisibleRanges();
  return (
    range && {
      first: range.startLineNumber - 1,
      last: range.endLineNumber + 1,
      topOf: (line) => editor.getTopForLineNumber(line) - editor.getScrollTop(),
      bottomOf: (line) => editor.getBottomForLineNumber(line) - editor.getScrollTop(),
    }
  );
}

/** Creating an editor is slow, so one that leaves the page is kept for the next file. */
const spareEditors: { editor: Monaco.ICodeEditor; host: HTMLElement }[] = [];

function newEditor(): (typeof spareEditors)[number] {
  const host = createHost();
  return { host, editor: createEditor(host) };
}

export function OneSide({ path, text, tint, gutter }: OneSideProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const wordWrap = usePreference(wrapPreference);
  const [view, setView] = useState<LineView>();
  const hasGutter = gutter !== undefined;

  useLayoutEffect(() => {
    if (!frame.current) return;
    const lease = spareEditors.pop() ?? newEditor();
    const takeOut = place(lease, frame.current);
    const model = createModel(text, path);
    lease.editor.updateOptions({ wordWrap, ariaLabel: path });
    lease.editor.setModel(model);
    if (tint) {
      const className = `whole-file-${tint}`;
      const endLineNumber = model.getLineCount() - (text.endsWith('\n') ? 1 : 0);
      const range = { startLineNumber: 1, startColumn: 1, endLineNumber, endColumn: 1 };
      model.deltaDecorations([], [{ range, options: { isWholeLine: true, className, marginClassName: className } }]);
    }
    const follow = () => setView(viewOf(lease.editor));
    const listeners = hasGutter ? [lease.editor.onDidScrollChange(follow), lease.editor.onDidLayoutChange(follow)] : [];
    if (hasGutter) follow();
    return () => {
      for (const listener of listeners) listener.dispose();
      lease.editor.setModel(null);
      model.dispose();
      takeOut();
      spareEditors.push(lease);
    };
  }, [path, text, tint, wordWrap, hasGutter]);

  return (
    <div className="flex min-h-0 flex-1">
      {gutter && <div className="relative w-2/5 max-w-96 overflow-clip border-r bg-canvas">{view && gutter(view)}</div>}
      <div ref={frame} className={FRAME} />
    </div>
  );
}
