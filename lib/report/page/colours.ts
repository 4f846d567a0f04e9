/** Colours that read on white and on black, also for colour-blind readers. */

/** Okabe and Ito's set, with a darker yellow and grey for black. */
export const CATEGORIES = [
  "#1f83c4",
  "#e69f00",
  "#009e73",
  "#d55e00",
  "#cc79a7",
  "#7cc7f0",
  "#d9cd3c",
  "#8a8f98",
] as const;

/** The colours of a scale, ever lighter from low values to high ones. */
export const RAMP = [
  "#4b4b9b",
  "#3a6ba5",
  "#2c8aa0",
  "#25a692",
  "#55bf72",
  "#a3d045",
  "#f0d028",
] as const;

const DASHES = [[], [8, 4], [2, 3]];

/** A line's look. When the colours run out, dashes tell lines apart. */
export function lineStyle(position: number): { colour: string; dash: number[] } {
  return {
    colour: CATEGORIES[position % CATEGORIES.length]!,
    dash: DASHES[Math.floor(position / CATEGORIES.length) % DASHES.length]!,
  };
}
