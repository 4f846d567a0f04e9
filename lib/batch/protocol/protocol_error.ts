/** What is wrong with bytes from outside. Whoever knows where they came from tells the user. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

const HEAD_CHARACTERS = 400, TAIL_CHARACTERS = 100;

/** Foreign text, made safe for a terminal and short enough for a message. */
export function excerpt(text: string): string {
  if (text === "") return "(nothing)";
  const omitted = text.length - HEAD_CHARACTERS - TAIL_CHARACTERS;
  const short = omitted < TAIL_CHARACTERS
    ? text
    : `${text.slice(0, HEAD_CHARACTERS)} [${omitted} more characters] ` +
      text.slice(-TAIL_CHARACTERS);
  return short.replace(
    /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu,
    (control) => `\\u${control.codePointAt(0)!.toString(16).padStart(4, "0")}`,
  );
}
