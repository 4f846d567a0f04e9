/** A requeued job comes back as a job of its own, `7#1` after `7`, which every scheduler can take. */

import { VerdictError } from "../../base/mod.ts";
import { unpausableLeafOf } from "../execution/checkpoints.ts";
import type { Interruption } from "../observer.ts";
import type { JobSpec } from "../workload/model.ts";
import { IllegalDecision } from "./illegal.ts";
import type { TrackedJob } from "./job.ts";
import { formatDate } from "./wording.ts";

/** A job that is interrupted so many times in a row, with nothing saved, is taken never to end. */
const MOST_FRUITLESS_ATTEMPTS = 10_000;

/** The job that carries on from an interrupted one, submitted at `date`. */
export function nextAttempt(
  { job: spec, startDate, finishDate, checkpoints, interruption }: TrackedJob,
  date: number,
  isTaken: (id: string) => boolean,
): JobSpec {
  const { first = spec, count = 0, runSeconds = 0, fruitlessCount = 0 } = spec.earlier ?? {};
  const isPartDone = interruption?.endsPart ?? false;
  const part = isPartDone ? spec.nextPart! : spec.earlier?.part ?? first;
  const saved = isPartDone ? undefined : interruption?.bookmark ?? checkpoints?.saved;
  const earlier = {
    first,
    part,
    count: count + 1,
    runSeconds: runSeconds + (finishDate - startDate),
    fruitlessCount: !isPartDone && saved === spec.earlier?.saved ? fruitlessCount + 1 : 0,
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
  const { profile, overrunSeconds, nextPart } = part;
  const ofPart = part !== first && { walltime: part.walltimeSeconds, profile: profile.name };
  const json = { ...first.json, ...ofPart, id: shortId, subtime: date };
  const walltimeSeconds = interruption?.bookmark === undefined
    ? part.walltimeSeconds
    : Math.max(0, spec.walltimeSeconds - (finishDate - startDate));
  return {
    ...first,
    id: first.id + suffix,
    shortId,
    submitDate: date,
    ...{ profile, walltimeSeconds, overrunSeconds, nextPart },
    json,
    earlier,
  };
}

/** Stops a running job where it stands, so that it loses nothing. */
export function suspensionOf(job: TrackedJob): Interruption {
  const leaf = unpausableLeafOf(job.job.profile);
  if (leaf === undefined && job.execution !== undefined) {
    return { isRequeued: true, lostSeconds: 0, bookmark: job.execution.pause() };
  }
  const found =
    `job ${job.id} cannot be suspended, since only a delay or a parallel task that runs can`;
  throw new IllegalDecision("job-state", found, [job]);
}
