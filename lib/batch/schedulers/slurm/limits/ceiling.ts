/** One limit on one resource, with what the jobs under it hold. */

import type { Tres } from "../../../site/limits.ts";
import type { Part } from "../nodes/machine.ts";
import { type Decay, Usage } from "../priority/usage.ts";
import type { Measure } from "./rules.ts";

/** What a job takes, or would take. */
export interface Claim {
  readonly tres: Tres;
  /** Its time limit. */
  readonly seconds: number;
  /** Its nodes, once they are chosen. */
  readonly parts?: readonly Part[];
}

export interface CeilingSettings {
  readonly measure: Measure;
  /** Empty for a limit that counts each job as 1. */
  readonly resource: string;
  /** In minutes where it is a time. */
  readonly most: number;
  readonly reason: string;
  /** `AccountingStorageEnforce=safe`: a job starts only if its minutes will last to its limit. */
  readonly isSafe: boolean;
  readonly decay: Decay;
}

export class Ceiling {
  readonly settings: CeilingSettings;
  #held = 0;
  /** The sum, over the running jobs, of what each holds times the date of its limit. */
  #heldTimesEnd = 0;
  readonly #used: Usage | undefined;
  /** For a limit on nodes: how many jobs are on each shared one, which counts once. */
  readonly #jobsOn: Map<number, number> | undefined;

  constructor(settings: CeilingSettings) {
    const { measure, resource, decay } = this.settings = settings;
    if (measure === "minutes used") this.#used = new Usage(decay);
    if (measure === "running" && resource === "node") this.#jobsOn = new Map();
  }

  /** Whether it lets more in as time passes, though no job ends. */
  get easesWithTime(): boolean {
    const { measure, decay } = this.settings;
    return measure === "minutes left" || (measure === "minutes used" && decay.forgets);
  }

  /** Whether the job could never start, even with no other job running. */
  refuses(claim: Claim): boolean {
    const { measure, most, isSafe } = this.settings, amount = this.#amountOf(claim);
    if (measure === "job's node") return amount / claim.tres.get("node")! > most;
    if (measure === "minutes used" && !isSafe) return amount > 0 && most === 0;
    return (measure.includes("minutes") ? amount * claim.seconds / 60 : amount) > most;
  }

  /** Whether the job must wait. */
  holds(claim: Claim, now: number): boolean {
    const { measure, most, isSafe } = this.settings, amount = this.#amountOf(claim);
    if (amount === 0) return false;
    if (measure === "running") return this.#held + amount - this.#alreadyHeld(claim) > most;
    const usedSeconds = this.#used?.at(now) ?? 0;
    if (this.#used !== undefined && !isSafe) return usedSeconds >= 60 * most;
    const leftSeconds = Math.max(0, this.#heldTimesEnd - this.#held * now);
    return usedSeconds + leftSeconds + amount * claim.seconds > 60 * most;
  }

  /** Notes the start (`sign` 1) or the end (-1) of a job that began at `start`. */
  note(claim: Claim, start: number, now: number, sign: 1 | -1): void {
    const amount = this.#amountOf(claim), jobsOn = this.#jobsOn;
    this.#held += sign * amount;
    this.#heldTimesEnd += sign * amount * (start + claim.seconds);
    this.#used?.noteJob(now, amount, sign);
    if (jobsOn === undefined) return;
    for (const { first } of claim.parts!.filter(({ isShared }) => isShared)) {
      const before = jobsOn.get(first) ?? 0, after = before + sign;
      if (before > 0 && after > 0) this.#held -= sign;
      if (after > 0) jobsOn.set(first, after);
      else jobsOn.delete(first);
    }
  }

  /** Slurm counts whole units, which also keeps the sums exact. */
  #amountOf({ tres }: Claim): number {
    const { resource } = this.settings;
    return resource === "" ? 1 : Math.floor(tres.get(resource) ?? 0);
  }

  /** How many of a job's nodes are counted already. Before they are chosen, as many as can be. */
  #alreadyHeld({ parts }: Claim): number {
    const jobsOn = this.#jobsOn;
    if (jobsOn === undefined) return 0;
    return parts?.filter(({ first, isShared }) => isShared && jobsOn.has(first)).length ??
      jobsOn.size;
  }
}
