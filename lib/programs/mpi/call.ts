/** A rank's blocking call, as one action for the engine or as several in a row. */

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
  /** Once its action is over: the call that takes its place, with no turn of the program between. */
  sequel?(): Call<Result> | undefined;
  conclude(): Result;
}

/** One call made of `first` and then the `rest`, each of which is drawn when the last is over. */
export function inStages<Result>(
  first: Call,
  rest: Iterator<Call>,
  result: () => Result,
): Call<Result> {
  return {
    ...first,
    sequel() {
      const { done, value } = rest.next();
      if (done) return undefined;
      first.conclude();
      return inStages({ ...value, name: first.name }, rest, result);
    },
    conclude() {
      first.conclude();
      return result();
    },
  };
}
