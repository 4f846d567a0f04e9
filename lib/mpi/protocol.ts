/** The parameters of MPI's point-to-point protocol. */

import { Overhead } from "../core/mod.ts";
import type { Setting } from "../platform/mod.ts";

/** A row of an overhead table, for messages larger than its boundary. */
interface OverheadRow {
  readonly boundaryBytes: number;
  readonly seconds: number;
  readonly secondsPerByte: number;
}

/** Rows by ascending boundary. Empty for no overhead. */
export type OverheadTable = readonly OverheadRow[];

export interface Overheads {
  /** `smpi/os` */
  readonly send: OverheadTable;
  /** `smpi/ois` */
  readonly isend: OverheadTable;
  /** `smpi/or` */
  readonly receive: OverheadTable;
}

export function hasAny({ send, isend, receive }: Overheads): boolean {
  return send.length + isend.length + receive.length > 0;
}

/** From the row of the largest boundary strictly below the size, or else from the first. */
export function overheadSeconds(overheads: Overheads, call: Overhead, sizeBytes: number): number {
  const { send, isend, receive } = overheads;
  const table = call === Overhead.Send ? send : call === Overhead.Isend ? isend : receive;
  if (table.length === 0) return 0;
  let row = table.length - 1;
  while (row > 0 && table[row]!.boundaryBytes >= sizeBytes) row--;
  return table[row]!.seconds + table[row]!.secondsPerByte * sizeBytes;
}

export interface Protocol {
  /** Smaller messages leave as soon as they are sent. */
  readonly eagerBelowBytes: number;
  /** The sender of a smaller message does not wait for it to arrive. */
  readonly detachedBelowBytes: number;
  /** The overheads of a host, which its properties may override. */
  overheadsOf(host: number): Overheads;
  readonly testSeconds: number;
  readonly probeSeconds: number;
  /** Whether each failed test or probe makes the next one longer. */
  readonly growsInjectedTimes: boolean;
  readonly simulatesComputation: boolean;
  /** `smpi/host-speed`, which only a timed recording reads. */
  readonly recordedSpeed?: Setting | undefined;
  readonly endsWithBarrier: boolean;
  readonly barrierBeforeCollectives: boolean;
}
