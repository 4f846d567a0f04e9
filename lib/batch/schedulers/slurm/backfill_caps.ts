/** `bf_max_job_user` and its kin: how many jobs of one group a pass of backfill looks at. */

import type { Association } from "../../site/limits.ts";
import type { Partition } from "../../site/model.ts";
import type { BackfillLoop } from "../../site/parameters.ts";

export interface Cap {
  readonly most: number;
  /** The date of the pass that `count` is about, so that no pass has to clear it. */
  date: number;
  count: number;
}

export class Caps {
  readonly #loop: BackfillLoop | undefined;
  readonly #byGroup = new Map<unknown, Cap>();

  constructor(loop: BackfillLoop | undefined) {
    this.#loop = loop;
  }

  capsFor(association: Association, partition: Partition): Cap[] {
    const loop = this.#loop, { user } = association;
    if (loop === undefined) return [];
    const groups = [
      [loop.maxJobsPerUser, JSON.stringify([user])],
      [loop.maxJobsPerUserAndPartition, JSON.stringify([user, partition.name])],
      [loop.maxJobsPerPartition, partition],
      [loop.maxJobsPerAssociation, association],
    ] as const;
    return groups.filter(([most]) => most < Infinity)
      .map(([most, group]) => this.#byGroup.getOrInsert(group, { most, date: -1, count: 0 }));
  }
}

/** Counts a job in the pass of that date, unless one of its caps is reached. */
export function passesCaps(caps: readonly Cap[], date: number): boolean {
  for (const cap of caps) {
    if (cap.date !== date) cap.date = date, cap.count = 0;
    if (cap.count >= cap.most) return false;
  }
  for (const cap of caps) cap.count++;
  return true;
}
