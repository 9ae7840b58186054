const TITLE_CHARS = 200;

/** What Claude Code or an editor wrote in the user's name. */
const MACHINE_TEXT =
  /^(?:<(?:[a-z]+[-_][\w-]+)[ >]|\[Request interrupted|Caveat: The messages below|This session is being continued|API Error|Warmup$)/;
const GREETING =
  /^(?:(?:hi+|hey+|hello|hiya|yo|hola|hallo|bonjour|good (?:morning|afternoon|evening)|there|claude|你好|您好|在吗|嗨|哈喽|こんにちは|안녕하세요)[\s\p{P}\p{S}]*)+$/iu;

export const isMachineText = (text: string): boolean => MACHINE_TEXT.test(text.trimStart());

/**
 * The first name that was given to the session, or else the first text that says what it is about.
 * A bare greeting does only where there is nothing else.
 */
export function titleOf(names: (string | undefined)[], texts: (string | undefined)[]): string {
  const isTyped = (text: string | undefined): text is string => !!text?.trim() && !isMachineText(text);
  const title =
    names.find((name) => name?.trim()) ??
    texts.find((text) => isTyped(text) && !(text.length < 40 && GREETING.test(text.trim()))) ??
    texts.find(isTyped) ??
    '';
  return [...title.trim().slice(0, 2 * TITLE_CHARS)].slice(0, TITLE_CHARS).join('').replace(/\r?\n/g, ' ').trim();
}
