/** A rank's blocking call, which is one action for the engine. */

import type { Action, ActionKind, Group } from "../../mpi/mod.ts";
import type { Operation } from "./operation.ts";
import type { Round } from "./rounds.ts";

export interface Call<Result = unknown> {
  /** As the program calls it. */
  readonly name: string;
  /** None for the end of the rank. */
  readonly kind: ActionKind | undefined;
  readonly group?: Group;
  /** Those that it posts, in the engine's order, or that it waits for. */
  readonly operations?: readonly Operation[];
  readonly round?: Round;
  /** Runs once the call has its `moment`, just before the engine sees it. */
  start?(): void;
  fill?(action: Action): void;
  conclude(): Result;
}
