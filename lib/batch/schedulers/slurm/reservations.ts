/** A site's reservations: who may use them, and which nodes they keep from others. */

import { IdSet } from "../../../base/mod.ts";
import type { Reservation } from "../../site/model.ts";
import type { Layout } from "./nodes/layout.ts";
import { accountsOf, type Member } from "./priority/share_tree.ts";

/** The periods of one reservation, in order. */
export type Booking = readonly Reservation[];

/** Where a job may start. `undefined` stands for the nodes outside reservations. */
export type Bookings = readonly (Booking | undefined)[];

const UNBOOKED: Bookings = [undefined];

export function periodAt(booking: Booking, date: number): Reservation | undefined {
  return booking.find(({ start, end }) => start <= date && date < end);
}

export class Reservations {
  readonly #layout: Layout;
  /** In order of their starts. Those that have ended leave from the front. */
  readonly #periods: Reservation[];
  readonly #byName: Map<string, Booking>;
  readonly #magnetic: Booking[];

  constructor(reservations: readonly Reservation[], layout: Layout) {
    this.#layout = layout;
    this.#periods = reservations.toSorted((one, other) => one.start - other.start);
    this.#byName = Map.groupBy(this.#periods, ({ name }) => name);
    this.#magnetic = [...this.#byName.values()].filter(([first]) => first!.flags.has("MAGNETIC"));
  }

  /** A job whose reservation is unknown, or over, is like any other. */
  bookingsFor(name: string | undefined, member: Member, now: number): Bookings {
    const named = name === undefined ? undefined : this.#byName.get(name);
    if (named !== undefined && named.at(-1)!.end > now) {
      return named[0]!.flags.has("FLEX") ? [named, undefined] : [named];
    }
    if (this.#magnetic.length === 0) return UNBOOKED;
    const open = this.#magnetic.filter((it) => it.at(-1)!.end > now && admits(it[0]!, member));
    return [...open, undefined];
  }

  /** The nodes that are reserved at some time between the two dates. `now` must never go back. */
  nodesKept(now: number, end: number): IdSet {
    const periods = this.#periods;
    while (periods.length > 0 && periods[0]!.end <= now) periods.shift();
    let nodes = IdSet.EMPTY;
    for (let at = 0; at < periods.length && periods[at]!.start < end; at++) {
      if (periods[at]!.end > now) nodes = nodes.union(this.#layout.nodesOf(periods[at]!));
    }
    return nodes;
  }
}

function admits({ users, accounts }: Reservation, member: Member): boolean {
  const isOfAccount = accountsOf(member).some((name) => accounts.includes(name));
  return users.length === 0
    ? isOfAccount
    : users.includes(member.association.user!) && (isOfAccount || accounts.length === 0);
}
