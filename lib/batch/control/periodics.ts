/** Wake-ups and energy probes that come at every multiple of their period, counted from date 0. */

import type { Activity, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Decision, Probe, SchedulerEvent } from "../messages.ts";
import type { Context } from "./context.ts";
import { IllegalDecision } from "./illegal.ts";
import type { Sender } from "./mailbox.ts";

type Start = Extract<Decision, { type: "start-periodic" }>;
type Stop = Extract<Decision, { type: "stop-periodic" }>;

interface Series {
  readonly start: Start;
  leftCount: number;
  /** A probe lets its first period pass without a word. */
  isSilent: boolean;
}

/** A message to the controller. The dates of its events are those of their making. */
interface Report {
  readonly events: readonly SchedulerEvent[];
  readonly endedCount: number;
}

/** Keeps time beside the controller, which passes each order on to it in a message. */
export class Periodics implements Listener {
  /** How many series have been asked for, and are not known to have ended. */
  pendingCount = 0;

  readonly #context: Context;
  readonly #listener: ListenerId;
  /** The wake-ups and then the probes, each in the order of their ids. */
  #series: Series[] = [];
  #timer: Activity = 0;
  /** The date of the timer or, while there is none, of the last tick. */
  #tickMilliseconds = 0;
  #isReporting = false;

  readonly #starter: Sender<Start> = { deliver: (start) => this.#begin(start) };
  readonly #stopper: Sender<Stop> = { deliver: (stop) => this.#end(stop) };
  readonly #reporter: Sender<Report> = { deliver: (report) => this.#announce(report) };
  readonly #ticker: Sender<Report> = {
    ...this.#reporter,
    resume: () => {
      this.#isReporting = false;
      this.#setTimer();
    },
  };

  constructor(context: Context) {
    this.#context = context;
    this.#listener = context.world.kernel.addListener(this);
  }

  start(start: Start): void {
    const { world, hosts, mailbox } = this.#context, { id, probe } = start;
    if (probe !== undefined) {
      if (!world.energy) throw new IllegalDecision("needs-energy", "this run lacks --energy-host");
      hosts.checkKnown(probe.hosts);
    }
    if (this.#find(id, probe !== undefined)) {
      throw new IllegalDecision("periodic", `the id "${id}" is in use`);
    }
    this.pendingCount++;
    mailbox.sendFirst(this.#starter, start);
  }

  stop(stop: Stop): void {
    this.#context.mailbox.sendFirst(this.#stopper, stop);
  }

  onEvent(): void {
    const { world: { kernel: { now: date } }, mailbox } = this.#context;
    const due = this.#series
      .filter(({ start }) => this.#tickMilliseconds % start.periodMilliseconds === 0);
    this.#timer = 0;
    if (due.length === 0) return this.#setTimer();
    const events = due.flatMap((series): SchedulerEvent[] => {
      const { start: { id, probe }, isSilent } = series;
      series.isSilent = false;
      if (isSilent) return [];
      const isLast = --series.leftCount === 0;
      return probe
        ? [{ date, type: "probe", id, hosts: probe.hosts, joules: this.#read(probe) }]
        : [{ date, type: "wake-up", id, isLast }];
    });
    const countBefore = this.#series.length;
    this.#series = this.#series.filter(({ leftCount }) => leftCount > 0);
    this.#isReporting = true;
    mailbox.send(this.#ticker, { events, endedCount: countBefore - this.#series.length });
  }

  describeEvent(): string {
    return "periodic calls or probes are due";
  }

  #find(id: string, isProbe: boolean): Series | undefined {
    return this.#series.find(({ start }) => start.id === id && Boolean(start.probe) === isProbe);
  }

  #begin(start: Start): void {
    const rankOf = ({ start }: Series) => `${Number(Boolean(start.probe))}${start.id}`;
    this.#series.push({ start, leftCount: start.count, isSilent: start.probe !== undefined });
    this.#series.sort((one, other) => rankOf(one) < rankOf(other) ? -1 : 1);
    this.#setTimer();
  }

  #end({ id, isProbe }: Stop): void {
    const { world, mailbox } = this.#context, series = this.#find(id, isProbe);
    if (series === undefined) {
      return world.warn(`No ${isProbe ? "probe" : "periodic call"} "${id}" is left to stop`);
    }
    this.#series.splice(this.#series.indexOf(series), 1);
    if (this.#series.length === 0) this.#cancelTimer();
    mailbox.send(this.#reporter, { events: [], endedCount: 1 });
  }

  #announce({ events, endedCount }: Report): void {
    const { world: { kernel }, scheduler } = this.#context;
    this.pendingCount -= endedCount;
    for (const event of events) scheduler.tell({ ...event, date: kernel.now });
  }

  /** A tick that falls while the last one's message is under way is passed over. */
  #setTimer(): void {
    if (this.#isReporting || this.#series.length === 0) return;
    const { kernel } = this.#context.world, isSet = this.#timer !== 0;
    // A timer may fire a little early, and its tick must not come twice.
    const since = Math.max(kernel.now * 1000, isSet ? 0 : this.#tickMilliseconds);
    const next = this.#series.reduce(
      (soonest, { start: { periodMilliseconds: period } }) =>
        Math.min(soonest, (Math.floor(since / period) + 1) * period),
      Infinity,
    );
    if (isSet && this.#tickMilliseconds <= next) return;
    this.#cancelTimer();
    this.#tickMilliseconds = next;
    this.#timer = kernel.at(Math.max(kernel.now, next / 1000), this.#listener, 0);
  }

  #cancelTimer(): void {
    if (this.#timer === 0) return;
    this.#context.world.kernel.cancel(this.#timer);
    this.#timer = this.#tickMilliseconds = 0;
  }

  #read({ hosts, gives }: Probe): number | number[] {
    const { energy, resources } = this.#context.world;
    const joules = hosts.toArray().map((id) => energy!.hostJoules(resources.platformHosts[id]!));
    if (gives === "list") return joules;
    return joules.reduce((sum, each) => sum + each) / (gives === "mean" ? hosts.size : 1);
  }
}
