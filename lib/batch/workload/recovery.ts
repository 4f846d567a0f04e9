/** The fields by which a job says how it meets failures. */

import { SHORTEST_PERIOD_SECONDS } from "../failures/options.ts";
import { type Fields, isAmount } from "./fields.ts";
import type { Recovery } from "./model.ts";

/** Nothing for a job that has none of them. */
export function readRecovery<Key>(fields: Fields<Key>): Recovery | undefined {
  const { json } = fields, { requeue } = json;
  if (
    (requeue ?? json.checkpoint_interval ?? json.checkpoint_cost ?? json.restart_cost) === undefined
  ) {
    return undefined;
  }
  const seconds = (name: string) => json[name] === undefined ? undefined : fields.amount(name);
  if (requeue !== undefined && typeof requeue !== "boolean") {
    fields.refuse("requeue", "true or false");
  }
  return {
    requeues: requeue as boolean | undefined,
    intervalSeconds: readInterval(fields),
    costSeconds: seconds("checkpoint_cost"),
    restartSeconds: seconds("restart_cost"),
  };
}

function readInterval<Key>(fields: Fields<Key>): number | undefined {
  const seconds = fields.json.checkpoint_interval;
  if (seconds === undefined || isAmount(seconds) && seconds >= SHORTEST_PERIOD_SECONDS) {
    return seconds;
  }
  if (seconds !== -1) {
    const wanted = `a finite number from ${SHORTEST_PERIOD_SECONDS} up, or -1 for none`;
    fields.refuse("checkpoint_interval", wanted);
  }
  return Infinity;
}
