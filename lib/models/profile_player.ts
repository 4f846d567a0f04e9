import { MinHeap } from "../base/mod.ts";
import { Alarm, type Kernel } from "../kernel/mod.ts";
import type { Profile, Quantity, Variation, VaryingPlatform } from "../platform/mod.ts";

/** Of the hosts and of the links that are down, those that will come back. */
export type Repairs = Readonly<Record<"host state" | "link state", Set<number>>>;

/** Whoever has work under way on the platform. */
export interface ProfileAudience {
  /** The platform has taken another value, in place of `before`. A state is 1 or 0. */
  onChange(quantity: Quantity, id: number, value: number, before: number): void;
  /** Whether something waits for a change. Otherwise changes alone do not keep a run going. */
  awaitsChange?(repairs: Repairs): boolean;
}

/** Makes the changes of a platform's profiles at their dates. */
export class ProfilePlayer {
  readonly #alarm: Alarm;
  /** The positions in `variations`, by the date of the next change. */
  readonly #dates = new MinHeap();
  /** By position: how many changes have been made. */
  readonly #counts: Float64Array;
  readonly #repairs: Repairs = { "host state": new Set(), "link state": new Set() };

  constructor(
    private readonly kernel: Kernel,
    private readonly platform: VaryingPlatform,
    private readonly variations: readonly Variation[],
    private readonly audience: ProfileAudience,
  ) {
    this.#alarm = new Alarm(kernel, "a profile changes a host or a link", () => this.#ring());
    this.#counts = new Float64Array(variations.length);
    variations.forEach(({ profile }, position) => this.#dates.set(position, dateOf(profile, 0)));
    this.plan();
  }

  /** Makes the changes up to a date, ahead of their event. */
  playUntil(date: number): void {
    const dates = this.#dates;
    while (dates.firstKey <= date) {
      const position = dates.firstId, { quantity, id, profile } = this.variations[position]!;
      const count = this.#counts[position]!++, index = count % profile.values.length;
      dates.set(position, dateOf(profile, count + 1));
      let value = profile.values[index]!;
      if (quantity === "host state" || quantity === "link state") {
        value = value > 0 ? 1 : 0;
        if (value === 0 && comesBack(profile, index)) this.#repairs[quantity].add(id);
        else this.#repairs[quantity].delete(id);
      }
      const before = this.platform.change(quantity, id, value);
      if (value !== before) this.audience.onChange(quantity, id, value, before);
    }
    this.plan();
  }

  /** Call it when `awaitsChange` has come to say otherwise. */
  plan(): void {
    this.#alarm.set(this.#dates.firstKey, !this.audience.awaitsChange?.(this.#repairs));
  }

  stop(): void {
    this.#alarm.set(Infinity);
  }

  /** An alarm may ring early, by less than the clock's precision. */
  #ring(): void {
    this.playUntil(Math.max(this.kernel.now, this.#dates.firstKey));
  }
}

/** The date of a profile's change, counted across its periods. */
function dateOf({ dates, periodSeconds }: Profile, count: number): number {
  const lap = Math.floor(count / dates.length), date = dates[count % dates.length]!;
  return lap === 0 ? date : date + lap * periodSeconds;
}

function comesBack({ values, periodSeconds }: Profile, index: number): boolean {
  return values.findLastIndex((value) => value > 0) > (periodSeconds < Infinity ? -1 : index);
}
