/** What a job's command asks for besides its demand, and what of it the model leaves out. */

import type { Demand, Submission } from "../../workload/demand.ts";
import type { Parameters } from "../parameters.ts";
import { itemsOf, LICENSES, TIME } from "../values.ts";
import { wholeNumber } from "./demand.ts";
import type { Shape } from "./requests.ts";

const UNMODELLED = ["contiguous", "time-min", "prefer", "deadline"] as const;

export function wishesOf({ options }: Shape, parameters: Parameters): Submission {
  const [written, wait = ""] = options.switches?.split("@") ?? [], count = wholeNumber(written);
  const waitSeconds = Math.min(TIME.read(wait) ?? Infinity, parameters.maxSwitchWaitSeconds);
  return {
    mayRequeue: options["no-requeue"] === undefined &&
      (options.requeue !== undefined || parameters.requeuesJobs),
    ...options.licenses && { licenses: LICENSES.read(options.licenses) },
    ...count && { switches: { count, waitSeconds } },
  };
}

/** The notes for the account of the log's rows. */
export function unmodelledWishes(
  { options }: Shape,
  { hosts }: Demand,
  { licenses }: Parameters,
): string[] {
  const asked = LICENSES.read(options.licenses ?? "")?.keys() ?? [].values();
  const isNamedInPart = options.nodelist && hosts === undefined;
  return [
    ...UNMODELLED.filter((name) => options[name] !== undefined).map((name) => `--${name}`),
    options.exclusive && `--exclusive=${options.exclusive}`,
    isNamedInPart && "some of its nodes by name",
    itemsOf(options.gres).some((it) => !/^(gres[:/])?gpu\b/.test(it)) && "a GRES other than GPUs",
    asked.some((name) => !licenses.has(name)) && "a licence that slurm.conf lacks",
  ].flatMap((wish) => wish ? `asked for ${wish}, which is not modelled` : []);
}
