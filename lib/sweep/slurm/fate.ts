/** Why a task ended, from Slurm's queue or, once Slurm has forgotten it, from the task's log. */

import { readSystemFile } from "../../diagnostics/mod.ts";
import { INTERRUPTED } from "../model.ts";
import type { QueueRow } from "./client.ts";
import { LAST_WORDS } from "./job_array.ts";

interface Fate {
  /** For the runs that the task did not finish. */
  readonly status: string;
  readonly reason: string;
  /** The statuses that a run gives itself when this fate strikes it. */
  readonly symptoms: readonly string[];
}

const STOPPED = [INTERRUPTED, "killed (SIGTERM)"];

interface Ending {
  /** As `squeue` names them. */
  readonly states: readonly string[];
  /** What slurmstepd writes in the log. */
  readonly words: RegExp;
  readonly status: string;
  readonly symptoms?: readonly string[];
}

const CANCELLATION: Ending = {
  states: ["CANCELLED", "REVOKED"],
  words: /\*\*\* JOB .* CANCELLED AT .*/,
  status: "cancelled",
};
const NODE_LOSS: Ending = {
  states: ["NODE_FAIL", "BOOT_FAIL"],
  words: /\*\*\* JOB .* DUE TO NODE FAILURE.*/,
  status: "node lost",
};
const FAILURE: Ending = {
  states: ["FAILED", "COMPLETED"],
  words: new RegExp(`.*(?=\\n${LAST_WORDS})|${LAST_WORDS}.*`),
  status: "task failed",
  symptoms: [],
};

/** The first whose words are in a log is the one, since Slurm calls most endings a cancellation. */
const ENDINGS: readonly Ending[] = [
  {
    states: ["TIMEOUT", "DEADLINE"],
    words: /\*\*\* JOB .* DUE TO TIME LIMIT.*/,
    status: "task timeout",
  },
  NODE_LOSS,
  { states: ["PREEMPTED"], words: /\*\*\* JOB .* DUE TO PREEMPTION.*/, status: "preempted" },
  {
    states: ["OUT_OF_MEMORY"],
    words: /Detected \d+ oom.kill event.*|Exceeded job memory limit.*/,
    status: "task out of memory",
    symptoms: [...STOPPED, "killed (SIGKILL)"],
  },
  CANCELLATION,
  FAILURE,
];

/** A state that is not known here counts as alive, so that no run is ever submitted twice. */
export function hasEnded({ state }: QueueRow): boolean {
  return ENDINGS.some(({ states }) => states.includes(state));
}

/** `row` is absent once Slurm has forgotten the task. */
export function fateOf(row: QueueRow | undefined, logPath: string, hasStarted: boolean): Fate {
  const log = readSystemFile(logPath);
  const ending = ENDINGS.find(({ states, words }) =>
    row ? states.includes(row.state) : words.test(log)
  );
  if (ending === undefined) {
    const [{ status }, reason] = hasStarted
      ? [NODE_LOSS, "Its task vanished without a last word in its log"]
      : [CANCELLATION, "Its task left the queue before it started"];
    return { status, reason, symptoms: STOPPED };
  }
  const { status, words, symptoms = STOPPED } = ending;
  // Slurm keeps the reason for which a cancelled task was waiting.
  const cause = ending === FAILURE && row?.reason !== "None" ? ` (${row?.reason})` : "";
  const reason = words.exec(log)?.[0] || `Slurm gives its task as ${row?.state}${cause}`;
  return { status, reason, symptoms };
}
