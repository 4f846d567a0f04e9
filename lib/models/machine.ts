import type { Activity, Kernel, ListenerId } from "../kernel/mod.ts";

/**
 * Hosts and a network, under some model of how they are shared. Each call starts an activity, whose
 * end is an event that hands `token` to `listener`. `kernel.cancel` stops one early.
 */
export interface Machine {
  readonly kernel: Kernel;
  compute(host: number, flops: number, listener: ListenerId, token: number): Activity;
  transfer(
    source: number,
    destination: number,
    sizeBytes: number,
    listener: ListenerId,
    token: number,
  ): Activity;
}
