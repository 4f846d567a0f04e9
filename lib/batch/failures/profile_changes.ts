/** What a platform's profiles do in a batch run. */

import { IdSet, InputError } from "../../base/mod.ts";
import { Alarm } from "../../kernel/mod.ts";
import { type ProfileAudience, ProfilePlayer, type Repairs } from "../../models/mod.ts";
import type { Quantity, VaryingPlatform } from "../../platform/mod.ts";
import type { Context } from "../control/context.ts";
import { type Outages, Reason } from "./outages.ts";

/** Speeds and links change under the tasks, and what goes down kills the jobs that use it. */
export class ProfileChanges implements ProfileAudience {
  readonly #player: ProfilePlayer;
  /** The scheduler's id of each host of the platform that has one. */
  readonly #idsByHost: Map<number, number>;
  /** The jobs that have begun to send over a link that is down, and that link. */
  readonly #cuts: [serial: number, link: number][] = [];
  readonly #cutAlarm: Alarm;

  constructor(
    private readonly context: Context,
    private readonly platform: VaryingPlatform,
    private readonly outages: Outages,
  ) {
    const { kernel, resources, tasks } = context.world;
    this.#idsByHost = new Map(Array.from(resources.platformHosts, (host, id) => [host, id]));
    const variations = platform.variations.filter(({ quantity, id, profile }) => {
      if (quantity !== "host state") return true;
      const fall = id === resources.masterHost ? profile.values.findIndex((it) => it <= 0) : -1;
      if (fall < 0) return this.#idsByHost.has(id);
      throw new InputError(
        `Cannot take down "${platform.hostName(id)}", which runs the scheduler: choose another ` +
          "master host with --master-host",
        profile.placeOf(fall),
      );
    });
    this.#player = new ProfilePlayer(kernel, platform, variations, this);
    this.#cutAlarm = new Alarm(kernel, "a job fails on a link that is down", () => {
      for (const [serial, link] of this.#cuts.splice(0)) this.#cut(serial, link);
      this.#player.plan();
    });
    tasks.onStart = ({ links, owner }) => {
      const link = links.find((link) => !platform.isLinkUp(link));
      if (link === undefined || owner === undefined) return;
      this.#cuts.push([owner, link]);
      this.#cutAlarm.setNow();
    };
  }

  stop(): void {
    this.#player.stop();
  }

  awaitsChange({ "host state": hosts, "link state": links }: Repairs): boolean {
    return hosts.size > 0 || links.size > 0 && this.outages.holdsJobs;
  }

  onChange(quantity: Quantity, id: number, value: number): void {
    const { outages, context: { world: { tasks } } } = this;
    if (quantity === "speed") tasks.setSpeedShare(id, value);
    else if (quantity === "bandwidth" || quantity === "latency") tasks.noteLinkChange(id);
    else if (quantity === "host state") {
      const hosts = IdSet.range(this.#idsByHost.get(id)!, 1);
      if (value === 0) outages.begin(hosts, Reason.Profile);
      else outages.end(hosts, Reason.Profile);
      outages.wakeScheduler();
    } else if (value === 0) {
      for (const serial of tasks.ownersOn(id)) this.#cut(serial, id);
    } else if (outages.holdsJobs) {
      outages.releaseJobs();
      outages.wakeScheduler();
    }
  }

  #cut(serial: number, link: number): void {
    const { platform, outages } = this, job = this.context.registry.at(serial);
    if (job.execution === undefined || platform.isLinkUp(link)) return;
    const name = `link ${JSON.stringify(platform.linkName(link))}`;
    outages.hit(job, { name, isDown: () => !platform.isLinkUp(link) });
    outages.wakeScheduler();
  }
}
