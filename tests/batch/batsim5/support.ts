/** Runs Batsim 5's protocol against replies that a test scripts, in this process. */

import { NO_DEBUG_LOG } from "../../../lib/base/mod.ts";
import { codecOfHello } from "../../../lib/batch/batsim5/edc.ts";
import { readBatchInputs } from "../../../lib/batch/inputs.ts";
import type { Request } from "../../../lib/batch/messages.ts";
import type { BatchOptions } from "../../../lib/batch/options.ts";
import { Results } from "../../../lib/batch/output/results.ts";
import { BatchSimulation } from "../../../lib/batch/simulation.ts";

// deno-lint-ignore no-explicit-any
type Fields = any;
export type Order = [type: string, fields?: Fields];
/** The date, the type without `Event`, and the fields. */
export type Heard = [number, string, Fields];

export interface Scene {
  readonly options?: BatchOptions;
  readonly features?: Record<string, boolean>;
  /** By profile: jobs `[subtime, res, profile]` get the ids 1, 2 and so on. */
  readonly jobs?: readonly (readonly [number, number, Fields, Fields?])[];
  readonly on: Record<string, (fields: Fields, now: number) => Order[] | undefined>;
}

export const delay = (seconds: number) => ({ type: "DelayProfile", delay: seconds });

export function place(hosts: string, how: string | number[] = "SpreadOverHostsFirst") {
  const isCustom = typeof how !== "string";
  return {
    host_allocation: hosts,
    executor_placement_type: isCustom
      ? "CustomExecutorToHostMapping"
      : "PredefinedExecutorPlacementStrategyWrapper",
    executor_placement: isCustom ? { mapping: how } : { strategy: how },
  };
}

export function execute(job_id: string, hosts: string, how?: string | number[], more = {}): Order {
  return ["ExecuteJob", { job_id, allocation: place(hosts, how), ...more }];
}

export function play({ options, features, jobs = [], on }: Scene) {
  const workload = {
    nb_res: 4,
    jobs: jobs.map(([subtime, res, , more], at) => (
      { id: at + 1, subtime, res, profile: `p${at + 1}`, ...more }
    )),
    profiles: Object.fromEntries(jobs.map(([, , profile], at) => [`p${at + 1}`, profile])),
  };
  const machine = options?.platform ? {} : { hosts: 4 };
  const given: BatchOptions = { batsim: 5, workloads: [workload], ...machine, ...options };
  const warnings: string[] = [], heard: Heard[] = [];
  const surroundings = { warn: (text: string) => void warnings.push(text), debugLog: NO_DEBUG_LOG };
  const { world, scenario: read } = readBatchInputs(given, surroundings);
  const hello = { event_type: "EDCHelloEvent", event: { requested_simulation_features: features } };
  const codec = codecOfHello({ events: [hello] }, given, {}), encoder = codec.newEncoder(true);
  const decide = (request: Request) => {
    const { now, events } = JSON.parse(encoder.encode(request));
    const orders = events.flatMap(({ timestamp, event_type, event }: Fields) => {
      const type = event_type.replace(/Event$/, "");
      heard.push([timestamp, type, event]);
      return on[type]?.(event, now) ?? [];
    });
    return codec.decodeReply({
      now,
      events: orders.map(([type, event = {}]: Order) => (
        { timestamp: now, event_type: `${type}Event`, event }
      )),
    });
  };
  const scenario = { ...read, rules: { ...read.rules, ...codec.rules } };
  const results = new Results(world, scenario);
  const simulation = new BatchSimulation(world, scenario, { decide }, results);
  simulation.kernel.run();
  simulation.conclude();
  const summary = results.close(false, { schedulingSeconds: 0, simulationSeconds: 0 });
  const of = (type: string) => heard.filter((event) => event[1] === type);
  return { heard, of, summary, warnings };
}
