/** What an address tells of a frame's process. Linux loads each process at a random place. */

import type { BacktraceFrame } from "../frame.ts";

/** Addresses in adjacent regions of this size are taken to be of one module. */
const REGION_BYTES = 2 ** 24;
/** A program that is not position-independent lies below this, in every process. */
const FIRST_RANDOM_ADDRESS = 2 ** 32;

export function isRandom(address: string | undefined): boolean {
  return Number(address) >= FIRST_RANDOM_ADDRESS;
}

/** Equal for the same instruction in two processes. */
export function instructionKey({ name, place, module, address }: BacktraceFrame): string {
  return `${name} ${place} ${module} ${address?.slice(-3)}`;
}

/** Whether one module is loaded at two places. */
export function areOfTwoProcesses(one: BacktraceFrame, other: BacktraceFrame): boolean {
  const distance = Math.abs(Number(one.address) - Number(other.address));
  return one.module === other.module && distance > REGION_BYTES;
}

/** Finds who is known to have code next to an address. */
export class Neighbours<Owner> {
  readonly #regions = new Map<number, Set<Owner>>();

  add(address: string | undefined, owner: Owner): void {
    if (!isRandom(address)) return;
    const region = regionOf(address);
    this.#regions.set(region, (this.#regions.get(region) ?? new Set<Owner>()).add(owner));
  }

  delete(address: string | undefined, owner: Owner): void {
    this.#regions.get(regionOf(address))?.delete(owner);
  }

  /** Undefined unless there is exactly one. */
  only(address: string | undefined): Owner | undefined {
    const near = [-1, 0, 1].flatMap((step) => this.#regions.get(regionOf(address) + step) ?? [])
      .filter(({ size }) => size > 0);
    return near.length === 1 && near[0]!.size === 1 ? near[0]!.values().next().value : undefined;
  }
}

function regionOf(address: string | undefined): number {
  return Math.floor(Number(address) / REGION_BYTES);
}
