const LOOKS_LIKE_FORMULA = /^(?!-[\d.]+$)\s*[=+\-@]/;

/** A user's text for a CSV cell, behind an apostrophe if a spreadsheet would run it. */
export function inertCell(text: string): string {
  return LOOKS_LIKE_FORMULA.test(text) ? `'${text}` : text;
}
