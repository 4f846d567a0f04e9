/** Where SimGrid's lexer and strict XML part ways: comments, instructions and the bare `&`. */

import { InputError, type Place } from "../mod.ts";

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

/** Far beyond any real comment, and far short of the longest string of the runtime. */
const MOST_HELD_MEBIBYTES = 100;

/**
 * The text with blanks for what SimGrid skips whatever it holds. Every line keeps its number.
 * `here` tells where the text that was given out so far ends.
 */
export function* withoutSlips(
  pieces: Iterable<string>,
  here: () => Required<Place>,
): Generator<string> {
  let held = "", leftLength = 0;
  for (const piece of pieces) {
    // A long comment is searched again only once it has doubled.
    if (held.length > 2 * leftLength) {
      const end = safeEndOf(held);
      yield blanked(held.slice(0, end), here());
      held = held.slice(end);
      leftLength = held.length;
    }
    if (leftLength > MOST_HELD_MEBIBYTES * 2 ** 20) {
      const cause = `a comment or text runs on for over ${MOST_HELD_MEBIBYTES} MiB`;
      throw new InputError(`Cannot read the XML: ${cause}, close or remove it`, here());
    }
    held += piece;
  }
  yield blanked(held, here());
}

/** Where the start of a text can be cut without parting a slip, or a line's end, in two. */
function safeEndOf(text: string): number {
  const lastTag = Math.max(text.lastIndexOf("<"), 0);
  // Only comments and CDATA may hold a "<".
  const unfinished = text.includes("<!")
    ? text.matchAll(SLIP).find(({ 0: found, index }) =>
      found === "<!--" || index + found.length > lastTag
    )
    : undefined;
  return text.slice(0, Math.min(lastTag, unfinished?.index ?? lastTag)).trimEnd().length;
}

function blanked(text: string, { file, line }: Required<Place>): string {
  return text.replace(SLIP, (found: string, offset: number) => {
    const fault = faultOf(found);
    if (fault !== undefined) {
      const linesBelow = text.slice(0, offset).split(/\r\n?|\n/).length - 1;
      throw new InputError(`Cannot read the XML: ${fault}`, { file, line: line + linesBelow });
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
