/** Cuts the jobs that run for longer than a cap into parts, each submitted as the last one ends. */

import { InputError, parseQuantity, TIME as DURATION } from "../../base/mod.ts";
import { busyDelay } from "../logs/workload.ts";
import type { JobPart, JobSpec, Workload } from "../workload/model.ts";
import { MINUTE, TIME } from "./values.ts";

const PLACE = { file: "--max-walltime" };
const MOST_PARTS = 10_000;
/** A job that ends as its time is up counts as stopped. */
const SPARE_SECONDS = 0.001;

/** Slurm's forms, in which a bare number is minutes, or a number with a unit such as `24h`. */
export function readCap(text: string): number {
  const advice = '"24:00:00", "2-0" or "24h"';
  const seconds = TIME.read(text) ?? parseQuantity(text, { ...DURATION, advice }, "a time", PLACE);
  if (seconds >= MINUTE) return seconds;
  throw new InputError(`"${text}" is under a minute, which is Slurm's least limit`, PLACE);
}

export function withWalltimeCap(workload: Workload, capSeconds: number): Workload {
  const profiles = new Map(workload.profiles);
  const delay = (seconds: number, returnCode: number) => {
    const profile = busyDelay(seconds, returnCode);
    return profiles.getOrInsert(profile.name, profile);
  };
  const capped = (job: JobSpec): JobSpec => {
    const { profile, walltimeSeconds, overrunSeconds = 0 } = job;
    if (walltimeSeconds <= capSeconds) return job;
    if (profile.kind !== "delay") {
      throw new InputError(`Cannot split job "${job.id}": only a delay has a known length`, PLACE);
    }
    const runSeconds = Math.min(profile.seconds, walltimeSeconds);
    const wholeCount = Math.max(0, Math.ceil(runSeconds / capSeconds) - 1);
    if (wholeCount > MOST_PARTS) {
      throw new InputError(`Job "${job.id}" would have over ${MOST_PARTS} parts: raise it`, PLACE);
    }
    const doneSeconds = wholeCount * capSeconds, limitLeft = walltimeSeconds - doneSeconds;
    let part: JobPart = {
      profile: wholeCount > 0 ? delay(profile.seconds - doneSeconds, profile.returnCode) : profile,
      walltimeSeconds: Math.min(capSeconds, limitLeft),
      overrunSeconds: limitLeft > capSeconds ? SPARE_SECONDS : overrunSeconds,
      nextPart: undefined,
    };
    const whole = { walltimeSeconds: capSeconds, overrunSeconds: SPARE_SECONDS };
    for (let count = 0; count < wholeCount; count++) {
      part = { ...whole, profile: delay(capSeconds, 0), nextPart: part };
    }
    const json = { ...job.json, walltime: part.walltimeSeconds, profile: part.profile.name };
    return { ...job, ...part, json };
  };
  return { ...workload, jobs: workload.jobs.map(capped), profiles };
}
