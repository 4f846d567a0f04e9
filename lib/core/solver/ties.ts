/** Levels or loads whose relative gap is smaller than this are tied. */
export const TIE: number = 1e-13;

export function areTied(level: number, other: number, tie: number): boolean {
  return Math.abs(level - other) <= tie * other;
}
