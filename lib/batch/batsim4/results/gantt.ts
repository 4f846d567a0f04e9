/** `PREFIX_schedule.trace`: which job each host runs, in Paje and under Batsim's names. */

import { createOutput, type OutputFile, Phrase } from "../../../base/io/mod.ts";
import { pajeDefinitions } from "../../../base/formats/mod.ts";
import { edgesOf, formatFixed } from "../../../base/mod.ts";
import type { JobRecord } from "../../observer.ts";
import type { World } from "../../setup.ts";

const EVENTS = [
  [1, "DefineContainerType", "Type Alias Name"],
  [2, "CreateContainer", "Time Type Alias Name Container"],
  [3, "DestroyContainer", "Time Name Type"],
  [4, "DefineStateType", "Alias Type Name"],
  [5, "DefineEntityValue", "Alias Type Name Color"],
  [6, "SetState", "Time Type Container Value"],
  [7, "DefineEventType", "Type Alias Name"],
  [8, "NewEvent", "Time Type Container Value"],
] as const;

const PREAMBLE = `1 0 root_ct "Machines"
1 root_ct machine_ct "Machine"
1 0 scheduler_ct "Scheduler"
1 scheduler_ct killer_ct "Killer"
7 killer_ct kk "Job kill"
7 machine_ct km "Job kill"
4 s machine_ct "Machine state"
5 w s "Waiting" "0.0 0.0 0.0"
2 0 root_ct root "Machines" 0
2 0 scheduler_ct sc "Scheduler" 0
2 0 killer_ct k "Killer" sc`;

const WAITING = new Phrase(" w");

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = [
  "0.90 0.62 0.00",
  "0.34 0.71 0.91",
  "0.00 0.62 0.45",
  "0.94 0.89 0.26",
  "0.00 0.45 0.70",
  "0.84 0.37 0.00",
  "0.80 0.47 0.65",
];

export class Gantt {
  private readonly file: OutputFile;
  /** Each running job's state value, with the space before it. */
  private readonly valuesByJob = new Map<JobRecord, Phrase>();
  /** The values of each host's jobs, oldest first. A shared host shows its newest. */
  private readonly valuesByHost: Phrase[][] = [];
  private jobCount = 0;

  constructor(path: string, private readonly world: World) {
    this.file = createOutput(path, "schedule trace");
    this.line(pajeDefinitions(EVENTS) + PREAMBLE);
    const { resources } = world;
    for (let id = 0; id < resources.computeCount + resources.storageCount; id++) {
      this.line(`2 0 machine_ct m${id} ${quoted(resources.nameOf(id))} root\n6 0 s m${id} w`);
      this.valuesByHost.push([]);
    }
    this.flush();
  }

  jobStarted(record: JobRecord): void {
    const number = this.jobCount++, value = new Phrase(` j${number}`);
    const start = this.stateStart(), edges = edgesOf(record.hosts);
    this.valuesByJob.set(record, value);
    this.line(`5 j${number} s ${quoted(record.job.id)} "${COLOURS[number % COLOURS.length]}"`);
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let id = edges[edge]!; id < edges[edge + 1]!; id++) {
        this.valuesByHost[id]!.push(value);
        this.setState(start, id, value);
      }
    }
  }

  jobEnded(record: JobRecord): void {
    const value = this.valuesByJob.get(record)!;
    const start = this.stateStart(), edges = edgesOf(record.hosts);
    this.valuesByJob.delete(record);
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let id = edges[edge]!; id < edges[edge + 1]!; id++) {
        const values = this.valuesByHost[id]!, last = values.length - 1;
        if (values[last] === value) {
          values.pop();
          this.setState(start, id, last > 0 ? values[last - 1]! : WAITING);
        } else values.splice(values.indexOf(value), 1);
      }
    }
    if (record.state === "COMPLETED_KILLED" || record.state === "COMPLETED_WALLTIME_REACHED") {
      const name = quoted(record.job.id), now = this.now();
      this.line(`8 ${now} kk k ${name}`);
      for (const id of record.hosts) this.line(`8 ${now} km m${id} ${name}`);
    }
  }

  writeEnd(isPartial: boolean): void {
    const now = this.now();
    this.valuesByHost.forEach((_, id) => this.line(`3 ${now} m${id} machine_ct`));
    this.line(`3 ${now} root root_ct`);
    if (isPartial) this.line("# Partial: the run was cut short.");
  }

  flush(): void {
    this.file.flush();
  }

  close(): void {
    this.file.close();
  }

  private now(): string {
    return formatFixed(this.world.kernel.now, 6);
  }

  private line(text: string): void {
    this.file.text(text);
    this.file.endRecord();
  }

  /** What comes before the host's id in a line that sets its state now. */
  private stateStart(): Phrase {
    return new Phrase(`6 ${this.now()} s m`);
  }

  private setState(start: Phrase, id: number, value: Phrase): void {
    const { file } = this;
    file.phrase(start);
    file.integer(id);
    file.phrase(value);
    file.endRecord();
  }
}

/** Paje has no escapes, so what would end a string or a line is written as in a URL. */
function quoted(text: string): string {
  return `"${text.replace(/["%#\p{Cc}]/gu, encodeURIComponent)}"`;
}
