import * as monaco from 'monaco-editor/editor';
import EditorWorker from 'monaco-editor/editor/editor.worker?worker';
import 'monaco-editor/features/clipboard/register';
import 'monaco-editor/features/codicon/register';
import 'monaco-editor/features/diffEditor/register';
import 'monaco-editor/features/find/register';
import 'monaco-editor/languages/definitions/register.all';
import { splitPath } from '../../lib/paths.ts';
import { followTheme } from '../../lib/theme.ts';
import { MONACO_THEMES } from './monaco-themes.ts';
import './monaco.css';

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

for (const [name, theme] of Object.entries(MONACO_THEMES)) monaco.editor.defineTheme(`rewindow-${name}`, theme);
followTheme((theme) => monaco.editor.setTheme(`rewindow-${theme}`));

// Monaco's own JSON support brings a language server. Colours are all that a diff needs.
monaco.languages.register({ id: 'json', extensions: ['.json', '.jsonc', '.jsonl', '.json5'] });
monaco.languages.setMonarchTokensProvider('json', {
  tokenizer: {
    root: [
      [/"(?:[^"\\]|\\.)*"(?=\s*:)/, 'key'],
      [/"(?:[^"\\]|\\.)*"/, 'string'],
      [/-?\d[\d.eE+-]*|true|false|null/, 'number'],
      [/\/\/.*/, 'comment'],
    ],
  },
});

const NEAREST_LANGUAGE: Record<string, string> = { toml: 'ini', env: 'ini', vue: 'html', svelte: 'html', zsh: 'shell' };

export function createModel(text: string, path: string): monaco.editor.ITextModel {
  const { name } = splitPath(path);
  const extension = name.toLowerCase().split('.').at(-1) ?? '';
  const known = monaco.languages
    .getLanguages()
    .find(({ filenames, extensions }) => filenames?.includes(name) || extensions?.includes(`.${extension}`));
  return monaco.editor.createModel(text, known?.id ?? NEAREST_LANGUAGE[extension] ?? 'plaintext');
}

/** A language's colours load when they are first asked for. */
export const loadColours = (model: monaco.editor.ITextModel): Promise<unknown> =>
  monaco.editor.colorize('', model.getLanguageId(), {});

const READING: monaco.editor.IEditorOptions = {
  readOnly: true,
  domReadOnly: true,
  fontFamily: getComputedStyle(document.documentElement).getPropertyValue('--font-mono'),
  fontSize: 12,
  lineHeight: 20,
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 22,
  wrappingIndent: 'indent',
  renderFinalNewline: 'off',
  minimap: { enabled: false },
  scrollBeyondLastLine: false,
  renderLineHighlight: 'none',
  matchBrackets: 'never',
  guides: { indentation: false },
  overviewRulerLanes: 0,
  overviewRulerBorder: false,
  scrollbar: { verticalScrollbarSize: 8, horizontalScrollbarSize: 8, useShadows: false },
  padding: { top: 6, bottom: 12 },
  glyphMargin: false,
  folding: false,
  tabFocusMode: true,
};

export const createHost = (): HTMLElement =>
  Object.assign(document.createElement('div'), { className: 'absolute inset-0' });

export const createDiffEditor = (host: HTMLElement): monaco.editor.IStandaloneDiffEditor =>
  monaco.editor.createDiffEditor(host, {
    ...READING,
    // Otherwise a change of indentation alone is not shown.
    ignoreTrimWhitespace: false,
    renderOverviewRuler: false,
    renderMarginRevertIcon: false,
    renderGutterMenu: false,
    useInlineViewWhenSpaceIsLimited: false,
    enableSplitViewResizing: false,
  });

export const createEditor = (host: HTMLElement): monaco.editor.ICodeEditor => monaco.editor.create(host, READING);
