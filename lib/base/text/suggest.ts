import { closest, distance } from "fastest-levenshtein";

/** `, did you mean "x"?` for the known word nearest to a mistyped one, or nothing if none is near. */
export function suggestion(mistyped: string, known: readonly string[]): string {
  if (known.length === 0) return "";
  const nearest = closest(mistyped, known);
  const isNear = distance(mistyped, nearest) <= Math.max(2, mistyped.length / 2);
  return isNear ? `, did you mean "${nearest}"?` : "";
}
