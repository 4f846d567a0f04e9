/** What each shared link carries over a whole run. */

import type { LoneTransfer } from "../../models/mod.ts";
import type { Platform } from "../../platform/mod.ts";
import type { LinkUse } from "./explanation.ts";

const MOST_LINKS = 10;

export class LinkTotals {
  /** By link. `takenBytes` includes acknowledgements and the bandwidth factor. */
  readonly #totals = new Map<number, { bytes: number; messages: number; takenBytes: number }>();

  constructor(private readonly platform: Platform, private readonly lone: LoneTransfer) {}

  /** Adds the message that is selected in the lone transfer. */
  add(sizeBytes: number): void {
    const { usage, bandwidthFactor } = this.lone;
    for (let entry = 0; entry < usage.count; entry++) {
      const link = usage.constraints[entry]!.id;
      let total = this.#totals.get(link);
      if (!total) this.#totals.set(link, total = { bytes: 0, messages: 0, takenBytes: 0 });
      const weight = usage.weights[entry]!, crossings = Math.floor(weight);
      total.bytes += crossings * sizeBytes;
      total.messages += Math.sign(crossings);
      total.takenBytes += weight * sizeBytes / bandwidthFactor;
    }
  }

  busiest(runSeconds: number): LinkUse[] {
    const { platform } = this;
    return Array.from(this.#totals, ([link, { bytes, messages, takenBytes }]) => {
      const load = Math.min(1, takenBytes / platform.linkBandwidth(link) / runSeconds);
      return { link, bytes, messages, load };
    }).sort((one, other) => other.load - one.load || one.link - other.link).slice(0, MOST_LINKS)
      .map(({ link, ...use }) => ({ name: platform.linkName(link), ...use }));
  }
}
