const LOOKS_LIKE_FORMULA = /^(?!-[\d.]+$)\s*[=+\-@]/;

/** A user's text for a CSV cell, behind an apostrophe if a spreadsheet would run it. */
export function inertCell(text: string): string {
  return LOOKS_LIKE_FORMULA.test(text) ? `'${text}` : text;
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
