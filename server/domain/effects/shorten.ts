import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { LIMITS } from '../../../shared/limits.ts';
import { classifySource, MAX_NESTING } from './classify.ts';
import { ELISION } from './words.ts';

const KEPT_CHARS = 400;

/** Cuts long here-documents and quoted texts short, and keeps the commands around them. */
function withoutBulk(source: string): string {
  const cuts: [from: number, to: number][] = [];
  function visit(node: SyntaxNode, nesting: number): void {
    const isText = node.type === 'HereDocBody' || node.type === 'SingleQuoted' || node.type === 'DoubleQuoted';
    // The last character is the closing quote, or the newline before the closing word.
    if (isText && node.end - node.pos > 2 * KEPT_CHARS) cuts.push([node.pos + KEPT_CHARS, node.end - 1]);
    else if (nesting < MAX_NESTING) forEachChild(node, (child) => visit(child, nesting + 1));
  }
  visit(parse(source), 0);
  let [short, at] = ['', 0];
  for (const [from, to] of cuts.sort(([a], [b]) => a - b)) {
    short += source.slice(at, from) + ELISION;
    at = to;
  }
  return short + source.slice(at);
}

const kindsIn = (source: string): Map<string, string> =>
  new Map(classifySource(source).map(({ topic, label, command }) => [`${topic} ${label}`, command]));

/** A command that fits the index, and still has every kind of effect that the whole one has. */
export function shortCommand(command: string): string {
  if (command.length <= LIMITS.commandChars) return command;
  const [short, kinds] = [withoutBulk(command), kindsIn(command)];
  if (short.length <= LIMITS.commandChars && kindsIn(short).size === kinds.size) return short;
  // One example of each kind. Writes can be endless in number, so they come last.
  const isWrite = (kind: string) => Number(kind.startsWith('files '));
  const examples = [...kinds].sort(([a], [b]) => isWrite(a) - isWrite(b)).map(([, example]) => example);
  const lines = [...new Set(examples)].map((example) => withoutBulk(example));
  return [`# ${ELISION}`, ...lines].join('\n').slice(0, LIMITS.commandChars);
}
