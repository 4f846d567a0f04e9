/** Users' text, made harmless for the spreadsheet or the terminal that will show it. */

import { DECIMAL } from "./decimal.ts";

/** Apostrophes in front count too, so that no two texts get the same guard. */
const LOOKS_LIKE_FORMULA = /^'*\s*[=+\-@]/;

/** Text for a CSV cell: as `inertText`, and behind an apostrophe if a spreadsheet would run it. */
export function inertCell(text: string): string {
  const shown = inertText(text), isNegativeNumber = shown[0] === "-" && DECIMAL.test(shown);
  return LOOKS_LIKE_FORMULA.test(shown) && !isNegativeNumber ? `'${shown}` : shown;
}

/** A cell without the apostrophe that `inertCell` gave it. */
export function unguarded(cell: string): string {
  return cell[0] === "'" && LOOKS_LIKE_FORMULA.test(cell) ? cell.slice(1) : cell;
}

/** Control characters but tab and newline, and the marks that turn the direction of a line. */
// deno-lint-ignore no-control-regex
const DRIVES_TERMINAL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that a terminal shows and does not obey. The escapes are JSON's, so JSON keeps its value. */
export function inertText(text: string): string {
  return text.replace(
    DRIVES_TERMINAL,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
