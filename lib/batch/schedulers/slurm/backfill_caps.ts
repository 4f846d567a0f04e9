/** `bf_max_job_user` and its kin: how many jobs of one group a pass of backfill looks at. */

import type { Association } from "../../site/limits.ts";
import type { Partition } from "../../site/model.ts";
import type { BackfillLoop } from "../../site/parameters.ts";

export interface Cap {
  readonly most: number;
  /** The round that `count` is about, so that no round has to clear it. */
  round: object | undefined;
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
      .map(([most, group]) =>
        this.#byGroup.getOrInsert(group, { most, round: undefined, count: 0 })
      );
  }
}

/** Counts a job in a round, unless one of its caps is reached. */
export function passesCaps(caps: readonly Cap[], round: object): boolean {
  for (const cap of caps) {
    if (cap.round !== round) cap.round = round, cap.count = 0;
    if (cap.count >= cap.most) return false;
  }
  for (const cap of caps) cap.count++;
  return true;
}
