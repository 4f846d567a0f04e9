/** The `--scheduler-option`s of the built-in policies, under batsched's names where it has them. */

import { InputError, suggestion } from "../../../base/mod.ts";
import { QUEUE_ORDERS, type QueueOrder } from "./queue.ts";

export type OptionName = "queue_order" | "rjms_delay" | "sleep_delay";

export interface PolicySettings {
  readonly order: QueueOrder;
  /** What a policy adds to every walltime in its plans. */
  readonly marginSeconds: number;
  readonly sleepDelaySeconds: number;
  /** Whether a seed has shuffled the jobs of each date, which an order by id would undo. */
  readonly isShuffled?: boolean;
}

const PLACE = { file: "--scheduler-option" };

export function readPolicySettings(
  policy: string,
  known: readonly OptionName[],
  options: ReadonlyMap<string, string>,
): PolicySettings {
  for (const name of options.keys()) {
    if (known.some((option) => option === name)) continue;
    const hint = suggestion(name === "order" ? "queue_order" : name, known) || ".";
    const choices = known.length === 0 ? "none" : known.join(", ");
    throw new InputError(`"${policy}" has no option "${name}"${hint} It takes ${choices}`, PLACE);
  }
  const order = options.get("queue_order") ?? "fcfs", orders = Object.keys(QUEUE_ORDERS);
  if (!orders.includes(order)) {
    const hint = suggestion(order, orders) || ".";
    throw new InputError(`Unknown queue_order "${order}"${hint} Use ${orders.join(", ")}`, PLACE);
  }
  return {
    order: order as QueueOrder,
    marginSeconds: seconds(options, "rjms_delay"),
    sleepDelaySeconds: seconds(options, "sleep_delay"),
  };
}

function seconds(options: ReadonlyMap<string, string>, name: OptionName): number {
  const text = options.get(name) ?? "0", value = Number(text);
  if (text.trim() !== "" && value >= 0 && value < Infinity) return value;
  throw new InputError(`${name} takes a number of seconds from 0 up, not "${text}"`, PLACE);
}
