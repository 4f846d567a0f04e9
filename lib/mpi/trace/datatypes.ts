/** The size of each of SimGrid's datatype codes, ten to a row. */
// deno-fmt-ignore
export const DATATYPE_BYTES = Uint8Array.of(
  8, 4, 1, 2, 8, 4, 1, 8, 1, 1,
  2, 4, 8, 8, 16, 4, 1, 1, 2, 4,
  8, 1, 2, 4, 8, 8, 16, 32, 8, 8,
  8, 16, 16, 8, 8, 8, 16, 16, 4, 4,
  8, 16, 8, 16, 16, 4, 2, 4, 8, 16,
  32, 1, 8, 16, 32, 0, 0, 1, 8, 8,
);
