import type { editor as Monaco } from 'monaco-editor/editor';
import { createDiffEditor, createHost, createModel, loadColours } from './monaco-setup.ts';

export interface DiffTexts {
  path: string;
  before: string;
  after: string;
}

/** The one on show, the one before it and the one after it. */
const KEPT_EDITORS = 3;

/** An editor that keeps its diff while off the page, since drawing one takes longer than a click should. */
export class DiffEditor {
  readonly host = createHost();
  readonly editor = createDiffEditor(this.host);
  inUse = false;
  isReady = false;
  /** Resolves once the diff is in the editor. */
  ready: Promise<void> = Promise.resolve();
  #texts?: DiffTexts;
  #unload?: () => void;

  holds({ path, before, after }: DiffTexts): boolean {
    return this.#texts?.path === path && this.#texts.before === before && this.#texts.after === after;
  }

  load(texts: DiffTexts): void {
    this.#unload?.();
    this.#texts = texts;
    this.isReady = false;
    const original = createModel(texts.before, texts.path);
    const modified = createModel(texts.after, texts.path);
    const viewModel = this.editor.createViewModel({ original, modified });
    // Waiting spares a frame of unfolded text, and inline, deleted lines are never coloured later.
    const ready = Promise.allSettled([viewModel.waitForDiff(), loadColours(original)]).then(() => {
      if (this.#texts !== texts) return;
      this.editor.setModel(viewModel);
      this.isReady = true;
    });
    this.ready = ready;
    this.#unload = () => {
      this.editor.setModel(null);
      // Monaco throws if a model goes while its worker is still comparing it.
      void ready.finally(() => {
        for (const part of [viewModel, original, modified]) part.dispose();
      });
    };
  }
}

/** The least recently used first. */
let editors: DiffEditor[] = [];

/** An editor that holds these texts, or soon will. */
export function editorFor(texts: DiffTexts, options: Monaco.IDiffEditorOptions): DiffEditor {
  const idle = editors.filter(({ inUse }) => !inUse);
  const spare = editors.length >= KEPT_EDITORS ? idle[0] : undefined;
  const chosen = idle.find((editor) => editor.holds(texts)) ?? spare ?? new DiffEditor();
  editors = [...editors.filter((editor) => editor !== chosen), chosen];
  if (!chosen.holds(texts)) chosen.load(texts);
  chosen.editor.updateOptions(options);
  return chosen;
}

/** Monaco draws only while it is in the document, so this is where it draws unseen. */
const backstage = Object.assign(document.createElement('div'), { className: 'invisible fixed inset-0', inert: true });
document.body.append(backstage);

/** Draws a diff that is likely to be asked for next. */
export async function drawAhead(
  texts: DiffTexts,
  options: Monaco.IDiffEditorOptions,
  size: Monaco.IDimension,
): Promise<void> {
  const prepared = editorFor(texts, options);
  const { host, editor, ready } = prepared;
  backstage.append(host);
  editor.layout(size);
  await ready;
  if (prepared.inUse) return;
  for (const side of [editor.getOriginalEditor(), editor.getModifiedEditor()]) side.render();
  host.remove();
}
