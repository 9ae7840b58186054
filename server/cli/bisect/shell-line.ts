const cmdWord = (word: string): string =>
  /^[^\s"&|<>^(),;=]+$/.test(word) ? word : `"${word.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;

/**
 * One quoted word is a line for the shell. Windows starts `npm` and its like only through one, and Node would join
 * the words without quoting them. Undefined where no shell is needed.
 */
export function shellLineOf(command: string[], platform = process.platform): string | undefined {
  const [program = '', ...words] = command;
  if (words.length === 0 && /\s/.test(program)) return program;
  return platform === 'win32' ? command.map(cmdWord).join(' ') : undefined;
}
