/** The parameters of MPI's point-to-point protocol. */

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
  readonly endsWithBarrier: boolean;
  readonly barrierBeforeCollectives: boolean;
}
