/** A collective, seen from one rank: a list of point-to-point steps. */

export const enum StepKind {
  /** Blocks, as the action of that name does. */
  Send,
  Recv,
  /** Posts, and leaves the request to a later wait step. */
  Isend,
  Irecv,
  /** Takes the collective's own pending requests as they finish. */
  WaitAll,
  /** Waits for the collective's own pending requests, in the order they were posted. */
  WaitInOrder,
  /** Waits for the oldest of the collective's own pending requests with that peer. */
  WaitForPeer,
}

/** Where an algorithm writes its steps. Peers are ranks within the collective. */
export interface Steps {
  /** `sizeBytes` counts in sends only, since the sender's size decides the time. */
  add(kind: StepKind, peer: number, sizeBytes: number): void;
}
