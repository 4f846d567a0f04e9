import { roundFixed } from "../../base/mod.ts";

/** The value that a scheduler reads when Batsim prints this one with 6 decimals. */
export function toSixDecimals(value: number): number {
  if (Number.isInteger(value) || !(Math.abs(value) < 2 ** 32)) return value;
  const whole = Math.trunc(value), scaled = (value - whole) * 1e6, nearest = Math.round(scaled);
  // The product may have been rounded onto the tie, so only the exact digits can settle it.
  return nearest - scaled === 0.5 ? roundFixed(value, 6) : (whole * 1e6 + nearest) / 1e6;
}
