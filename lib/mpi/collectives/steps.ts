/** A collective, seen from one rank: a list of point-to-point steps. */

import { StepKind } from "../../core/mod.ts";

export { StepKind };

/** Where an algorithm writes its steps. Peers are ranks within the collective. */
export interface Steps {
  /** `sizeBytes` counts in sends only, since the sender's size decides the time. */
  add(kind: StepKind, peer: number, sizeBytes: number): void;
}
