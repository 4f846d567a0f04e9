/** Ties the kernel's integer tokens to the objects of a program. */

import type { Activity, Failure, Kernel, Listener, ListenerId } from "../../kernel/mod.ts";

export interface Appointment {
  onDue(): void;
  /** For a message. It must `cancel` its activity. */
  onFailure?(failure: Failure): void;
  /** Tells a debugger what the event will mean. */
  describeEvent(): string;
}

/** Start an activity with `listener` and the token from `hold`. Its end calls `onDue`. */
export class Agenda implements Listener {
  readonly listener: ListenerId;
  readonly #appointments: (Appointment | undefined)[] = [];
  readonly #freeTokens: number[] = [];

  constructor(private readonly kernel: Kernel) {
    this.listener = kernel.addListener(this);
  }

  hold(appointment: Appointment): number {
    const token = this.#freeTokens.pop() ?? this.#appointments.length;
    this.#appointments[token] = appointment;
    return token;
  }

  cancel(activity: Activity, token: number): void {
    this.kernel.cancel(activity);
    this.#take(token);
  }

  onEvent(token: number): void {
    this.#take(token).onDue();
  }

  onFailure(token: number, failure: Failure): void {
    this.#appointments[token]!.onFailure!(failure);
  }

  describeEvent(token: number): string {
    return this.#appointments[token]!.describeEvent();
  }

  #take(token: number): Appointment {
    const appointment = this.#appointments[token]!;
    this.#appointments[token] = undefined;
    this.#freeTokens.push(token);
    return appointment;
  }
}
