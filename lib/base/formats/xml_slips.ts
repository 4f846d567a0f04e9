/** Where SimGrid's lexer and strict XML part ways: comments, instructions and the bare `&`. */

import { InputError } from "../mod.ts";

/** SimGrid takes dashes in pairs, so an odd run of them, as in `--->`, ends no comment. */
const COMMENT = /<!--(?:(?:[^]*?[^-])??(?:--)+>)?/;
const INSTRUCTION = /<\?[^<]*?\?>/;
/** The parts of an XML file in which `&` stands for itself. */
const VERBATIM = /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!DOCTYPE[^<>]*/;
const BARE_AMPERSAND = /&(?!#?\w+;)/;
const SLIP = new RegExp(
  [COMMENT, INSTRUCTION, VERBATIM, BARE_AMPERSAND, /\f/].map(({ source }) => source).join("|"),
  "g",
);

/** Blanks what SimGrid skips whatever it holds. Every line keeps its number. */
export function withoutSlips(text: string, file: string): string {
  return text.replace(SLIP, (found: string, offset: number) => {
    const fault = faultOf(found);
    if (fault !== undefined) {
      const line = text.slice(0, offset).split(/\r\n?|\n/).length;
      throw new InputError(`Cannot read the XML: ${fault}`, { file, line });
    }
    return /^<![[D]/.test(found) ? found : found.replace(/[^\r\n]+/g, " ");
  });
}

function faultOf(found: string): string | undefined {
  if (found === "&") return 'a bare "&", write it as "&amp;"';
  if (found === "<!--") return 'this comment never ends, close it with exactly "-->"';
  if (!found.startsWith("<!--") || !isRunaway(found)) return undefined;
  return 'SimGrid reads on past the "--->" of this comment and drops tags, close it with "-->"';
}

/** Whether it was meant to end at `--->`, and takes in the tags up to the next comment. */
function isRunaway(comment: string): boolean {
  const [, ...rest] = comment.split("--->"), after = rest.join(""), firstTag = after.search(/<\w/);
  return firstTag >= 0 && after.includes("<!--", firstTag);
}
