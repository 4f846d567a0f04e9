/** A handle is a row of a pool and that row's generation, in 31 bits so that it is never boxed. */

export const enum Handle {
  GenerationBits = 7,
  GenerationMask = 127,
  LastRow = 0xffffff,
}

/** The next handle of the same row. */
export function renewed(handle: number): number {
  return handle & ~Handle.GenerationMask | handle + 1 & Handle.GenerationMask;
}
