/** Changes of power state, and the transitions into and out of sleep. */

import { IdSet, InputError } from "../../base/mod.ts";
import type { Listener, ListenerId } from "../../kernel/mod.ts";
import type { HostKind } from "../../platform/mod.ts";
import type { PstateManner } from "../messages.ts";
import type { PstateSwitch } from "../observer.ts";
import { type PowerStates, readPowerStates } from "../power_states.ts";
import type { Context } from "./context.ts";
import {
  ASLEEP,
  AWAKE,
  busyHostsError,
  COMING_UP,
  GOING_DOWN,
  WAKEFULNESS_NAMES,
} from "./hosts.ts";
import { IllegalDecision } from "./illegal.ts";
import { Occasion, type Sender } from "./mailbox.ts";

interface Switch extends PstateSwitch {
  readonly manner: PstateManner | undefined;
  /** How many hosts of the request have not reported yet. */
  pendingCount: number;
}

export class Power implements Listener, Sender<Switch> {
  /** How many requests for a power state are not complete. */
  switchCount = 0;

  readonly #context: Context;
  readonly #listener: ListenerId;
  readonly #maySwitch: boolean;
  readonly #statesByKind = new Map<HostKind, PowerStates>();
  /** The switch that each host in transition is part of. */
  readonly #switchesById = new Map<number, Switch>();

  constructor(context: Context) {
    const { world: { kernel, resources, energy }, hosts, rules } = this.#context = context;
    this.#maySwitch = energy !== undefined || rules.switchesFreely === true;
    this.#listener = kernel.addListener(this);
    for (let id = 0; id < resources.platformHosts.length; id++) {
      const { initialPstate, speeds, place } = resources.kindOf(id);
      if (this.#maySwitch && this.#statesOf(id).sleeps.has(initialPstate)) {
        hosts.setWakefulness(id, ASLEEP);
      } else if (id < resources.computeCount && speeds[initialPstate] === 0) {
        const name = resources.nameOf(id);
        throw new InputError(
          `Compute host "${name}" has a speed of 0: give it one, or another role, as with ` +
            `-r ${name}:storage`,
          place,
        );
      }
    }
  }

  totalJoules(): number {
    const { energy, kernel } = this.#context.world;
    if (energy === undefined) throw lacksEnergy();
    return energy.total.joulesAt(kernel.now);
  }

  request(targets: IdSet, pstate: number, manner?: PstateManner): void {
    const { world: { resources, tasks }, hosts, observer } = this.#context;
    if (!this.#maySwitch) throw lacksEnergy();
    hosts.checkKnown(targets);
    const ids = targets.toArray();
    for (const id of ids) this.#check(id, pstate, manner);
    const isTowardsSleep = this.#statesOf(ids[0]!).sleeps.has(pstate);
    const request = { hosts: targets, pstate, isTowardsSleep, manner, pendingCount: 0 };
    if (manner === "jump") return this.#jump(request);
    this.switchCount++;
    observer.switchRequested(request);
    for (const id of ids) {
      const host = resources.platformHosts[id]!, { sleeps } = this.#statesOf(id);
      const entered = sleeps.get(pstate), left = sleeps.get(tasks.pstateOf(host));
      if (entered === undefined && left === undefined) {
        tasks.setPstate(host, pstate);
        continue;
      }
      hosts.setWakefulness(id, entered ? GOING_DOWN : COMING_UP);
      tasks.setPstate(host, entered ? entered.goingDown : left!.comingUp);
      this.#switchesById.set(id, request);
      request.pendingCount++;
      const work = tasks.newWork();
      work.compute(host, 1);
      tasks.start(work, undefined, this.#listener, id);
    }
    if (request.pendingCount === 0) this.#complete(request);
    else observer.hostsChanged(hosts.counts(), true);
  }

  /** Ends a host's transition into or out of sleep. */
  onEvent(id: number): void {
    const { world: { resources, tasks }, hosts, observer, mailbox } = this.#context;
    const request = this.#switchesById.get(id)!;
    this.#switchesById.delete(id);
    tasks.setPstate(resources.platformHosts[id]!, request.pstate);
    hosts.setWakefulness(id, hosts.wakefulnessOf(id) === GOING_DOWN ? ASLEEP : AWAKE);
    observer.hostsChanged(hosts.counts(), false);
    mailbox.send(this, request, Occasion.Switch, id);
  }

  describeEvent(id: number): string {
    return `host ${id} ends its switch of power state`;
  }

  deliver(request: Switch): void {
    if (--request.pendingCount === 0) this.#complete(request);
  }

  /** It counts as no switch. The results show it once, with the power of the states it leaves. */
  #jump(request: Switch): void {
    const { world: { resources, tasks }, hosts, observer } = this.#context;
    observer.switchDone(request);
    for (const id of request.hosts) {
      tasks.setPstate(resources.platformHosts[id]!, request.pstate);
      hosts.setWakefulness(id, this.#statesOf(id).sleeps.has(request.pstate) ? ASLEEP : AWAKE);
    }
    observer.hostsChanged(hosts.counts(), false);
    this.#answer(request);
  }

  #complete(request: Switch): void {
    const { hosts, observer } = this.#context;
    this.switchCount--;
    observer.switchDone(request);
    observer.hostsChanged(hosts.counts(), true);
    this.#answer(request);
  }

  #answer({ hosts, pstate, manner }: Switch): void {
    const { world: { kernel }, scheduler } = this.#context;
    scheduler.tell({ date: kernel.now, type: "pstate-changed", hosts, pstate, manner });
  }

  #check(id: number, pstate: number, manner: PstateManner | undefined): void {
    const { world: { resources, tasks }, hosts, registry } = this.#context;
    const { computing, sleeps } = this.#statesOf(id), wakefulness = hosts.wakefulnessOf(id);
    const isSleep = sleeps.has(pstate);
    if (!isSleep && !computing.includes(pstate)) {
      const sleep = sleeps.size > 0 ? `, and sleeps in ${IdSet.from(sleeps.keys())}` : "";
      throw new IllegalDecision(
        "power-state",
        `host ${id} cannot be put in state ${pstate}, it computes in ` +
          `${IdSet.from(computing)}${sleep}`,
      );
    }
    if (manner === "switch" && wakefulness === AWAKE && !isSleep) {
      throw new IllegalDecision(
        "power-state",
        `host ${id} is on already, change its state instead`,
      );
    }
    if (wakefulness !== AWAKE && (wakefulness !== ASLEEP || (isSleep && manner !== "jump"))) {
      const present = tasks.pstateOf(resources.platformHosts[id]!);
      const fix = wakefulness === ASLEEP ? "wake it first" : "wait until it is done";
      throw new IllegalDecision(
        "power-state",
        `host ${id} is ${WAKEFULNESS_NAMES[wakefulness]} in state ${present} and cannot go to ` +
          `state ${pstate}, ${fix}`,
      );
    }
    if (isSleep && hosts.hasJobs(id)) {
      throw busyHostsError("busy-sleep", IdSet.range(id, 1), registry);
    }
  }

  #statesOf(id: number): PowerStates {
    const kind = this.#context.world.resources.kindOf(id);
    return this.#statesByKind.getOrInsertComputed(kind, readPowerStates);
  }
}

function lacksEnergy(): IllegalDecision {
  return new IllegalDecision("needs-energy", "this run lacks -E");
}
