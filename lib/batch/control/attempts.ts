/** A requeued job comes back as a job of its own, `7#1` after `7`, which every scheduler can take. */

import { VerdictError } from "../../base/mod.ts";
import type { JobSpec } from "../workload/model.ts";
import type { TrackedJob } from "./job.ts";
import { formatDate } from "./wording.ts";

/** A job that is interrupted so many times in a row, with nothing saved, is taken never to end. */
const MOST_FRUITLESS_ATTEMPTS = 10_000;

/** The job that carries on from an interrupted one, submitted at `date`. */
export function nextAttempt(
  { job: spec, startDate, finishDate, checkpoints }: TrackedJob,
  date: number,
  isTaken: (id: string) => boolean,
): JobSpec {
  const { first = spec, count = 0, runSeconds = 0, fruitlessCount = 0 } = spec.earlier ?? {};
  const saved = checkpoints?.saved;
  const earlier = {
    first,
    count: count + 1,
    runSeconds: runSeconds + (finishDate - startDate),
    fruitlessCount: saved === spec.earlier?.saved ? fruitlessCount + 1 : 0,
    saved,
  };
  if (earlier.fruitlessCount === MOST_FRUITLESS_ATTEMPTS) {
    throw new VerdictError(
      `Stall at ${formatDate(date)}: job ${first.id} was interrupted ${MOST_FRUITLESS_ATTEMPTS} ` +
        "times in a row and saved nothing. Give it checkpoints, a shorter interval or fewer failures",
    );
  }
  let suffix = `#${earlier.count}`;
  while (isTaken(first.id + suffix)) suffix = `#${suffix}`;
  const shortId = first.shortId + suffix;
  const json = { ...first.json, id: shortId, subtime: date };
  return { ...first, id: first.id + suffix, shortId, submitDate: date, json, earlier };
}
