/** Starts jobs on the simulated machine. */

import { formatPlace, type Warn } from "../../base/mod.ts";
import type { Meter } from "../../models/mod.ts";
import type { AboutJob } from "../messages.ts";
import type { World } from "../setup.ts";
import { Execution, type ExecutionContext, type ExecutionWatcher } from "./execution.ts";
import type { Placement } from "./placement.ts";

export type { Execution, Placement };

export class JobRunner {
  readonly #context: ExecutionContext;

  constructor(world: World, watcher: ExecutionWatcher) {
    // A thousand jobs may replay one trace.
    const said = new Set<string>();
    const warn: Warn = (message, place) => {
      const line = place === undefined ? message : `${formatPlace(place)} ${message}`;
      if (!said.has(line)) world.warn(message, place);
      said.add(line);
    };
    this.#context = { world, watcher, warn };
  }

  /** The placement has no `placementFault`. The watcher hears nothing before this returns. */
  start(job: AboutJob, placement: Placement, payer: Meter | undefined): Execution {
    return new Execution(this.#context, job, placement, payer);
  }
}
