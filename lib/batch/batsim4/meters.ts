/** How long, in rounds, the jobs that end under `-E` take to read the meters of the hosts. */

import { empty } from "../../base/mod.ts";
import type { EndedJob } from "../control/mailbox.ts";
import { MOST_METER_ROUNDS } from "./rounds.ts";

/**
 * A job reads the meters of its own hosts, and then those of all. Each that is not up to date takes
 * a round. SimGrid updates those of the hosts on which something has just ended.
 */
export class Meters {
  /** The jobs that have ended at this instant, and those of them that completed a parallel task. */
  private readonly readers: EndedJob[] = [];
  private readonly taskEnders: EndedJob[] = [];
  /** The host from which a message has arrived at this instant. */
  private senderId: number | undefined = undefined;
  /** When all meters were last read. */
  private readDate = 0;

  constructor(private readonly hostCount: number) {}

  noteArrival(senderId: number | undefined): void {
    this.senderId = senderId;
  }

  noteEnd(job: EndedJob, endsTask: boolean): void {
    this.readDate = Math.max(this.readDate, job.startDate);
    this.readers.push(job);
    if (endsTask) this.taskEnders.push(job);
  }

  /** The round in which the jobs of this instant are done. They all are in the same. */
  lastRound(): number {
    const { readers } = this;
    if (readers.length === 0 || readers[0]!.finishDate === this.readDate) return 0;
    const updated = new Set([
      this.senderId,
      ...readers.map(({ hosts }) => hosts.first),
      ...this.taskEnders.flatMap(({ hosts }) => hosts.toArray()),
    ]);
    const ownIds = readers.map(({ hosts }) => hosts.toArray());
    let round = 0;
    for (let lowestStale = 0; round < MOST_METER_ROUNDS; round++) {
      while (updated.has(lowestStale)) lowestStale++;
      if (lowestStale >= this.hostCount) break;
      const read = ownIds.map((ids) => ids.find((id) => !updated.has(id)) ?? lowestStale);
      for (const id of read) updated.add(id);
    }
    return round;
  }

  endInstant(): void {
    this.senderId = undefined;
    if (this.readers.length === 0) return;
    this.readDate = this.readers[0]!.finishDate;
    empty(this.readers);
    empty(this.taskEnders);
  }
}
