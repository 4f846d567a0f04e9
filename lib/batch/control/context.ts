import type { Rules, SchedulerEvent } from "../messages.ts";
import type { BatchObserver } from "../observer.ts";
import type { World } from "../setup.ts";
import type { Hosts } from "./hosts.ts";
import type { LivelockWatch } from "./livelock.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Registry } from "./registry.ts";

/** What the parts of the controller share. */
export interface Context {
  readonly world: World;
  readonly rules: Rules;
  readonly observer: BatchObserver;
  readonly mailbox: Mailbox;
  readonly hosts: Hosts;
  readonly registry: Registry;
  readonly livelock: LivelockWatch;
  /** The scheduler's side: `tell` keeps an event in `news` for the next request. */
  readonly scheduler: {
    readonly news: readonly SchedulerEvent[];
    tell(event: SchedulerEvent): void;
  };
}
