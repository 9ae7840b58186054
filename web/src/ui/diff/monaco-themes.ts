import type { editor } from 'monaco-editor/editor';

// Monaco takes only hex colours, so these repeat the page's. Each keeps 4.5:1 on a changed word.
const LIGHT = {
  surface: '#ffffff',
  canvas: '#f7f7f9',
  line: '#e5e5eb',
  ink: '#1b1c22',
  muted: '#595c68',
  keyword: '#8a2bb0',
  string: '#0a5a8c',
  number: '#974300',
  type: '#3f3cb8',
  addedLine: '#2da44e1a',
  addedText: '#2da44e26',
  removedLine: '#e5484d17',
  removedText: '#e5484d24',
};

const DARK: typeof LIGHT = {
  surface: '#16171b',
  canvas: '#1c1d22',
  line: '#282930',
  ink: '#e0e1e7',
  muted: '#a9acb9',
  keyword: '#d9a8ff',
  string: '#93cdf5',
  number: '#f5b87f',
  type: '#b4b3ff',
  addedLine: '#3fb9681c',
  addedText: '#3fb9682b',
  removedLine: '#f8515c1f',
  removedText: '#f8515c36',
};

function theme(base: editor.BuiltinTheme, palette: typeof LIGHT): editor.IStandaloneThemeData {
  const tokensByColour: [string, string[]][] = [
    [palette.ink, ['']],
    [palette.muted, ['comment']],
    [palette.keyword, ['keyword', 'tag', 'metatag']],
    [palette.string, ['string', 'regexp', 'attribute.value']],
    [palette.number, ['number', 'constant', 'variable', 'annotation']],
    [palette.type, ['type', 'key', 'predefined', 'attribute.name']],
  ];
  return {
    base,
    inherit: false,
    rules: [
      ...tokensByColour.flatMap(([foreground, tokens]) => tokens.map((token) => ({ token, foreground }))),
      { token: 'strong', fontStyle: 'bold' },
      { token: 'emphasis', fontStyle: 'italic' },
    ],
    colors: {
      'editor.background': palette.surface,
      'editor.foreground': palette.ink,
      'editorLineNumber.foreground': palette.muted,
      'editorLineNumber.activeForeground': palette.muted,
      'editorLineNumber.dimmedForeground': palette.muted,
      'diffEditor.insertedLineBackground': palette.addedLine,
      'diffEditor.insertedTextBackground': palette.addedText,
      'diffEditor.removedLineBackground': palette.removedLine,
      'diffEditor.removedTextBackground': palette.removedText,
      'diffEditor.diagonalFill': palette.line,
      'diffEditor.border': palette.line,
      'diffEditor.unchangedRegionBackground': palette.canvas,
      'diffEditor.unchangedRegionForeground': palette.muted,
      'diffEditor.unchangedRegionShadow': '#00000000',
      'scrollbar.shadow': '#00000000',
      ...Object.fromEntries([1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, palette.ink])),
      'editorBracketHighlight.unexpectedBracket.foreground': palette.ink,
    },
  };
}

export const MONACO_THEMES = { light: theme('vs', LIGHT), dark: theme('vs-dark', DARK) };
