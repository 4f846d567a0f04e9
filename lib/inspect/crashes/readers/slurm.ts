/** Reads what srun says of its tasks, and what slurmstepd says of a job that it ends. */

import { diedOf, type Report, SIGKILL, signalInWords } from "../crash.ts";
import { expandRanks } from "../host_list.ts";
import { exitedWith, NoticeReader } from "./notices.ts";

export const OUT_OF_MEMORY = "killed for lack of memory (Slurm's out-of-memory kill)";

const TASKS = /srun: error: (\S+): tasks? ([\d,-]+): (.*)$/;
const OOM_KILLS = /error: .*Detected (\d{1,5}) oom[-_]kill event/;
const OVER_MEMORY =
  /error: (?:Exceeded job memory limit$|.* exceeded (?:virtual )?memory limit \()/;
const ENDED = /\*\*\* (?:JOB|STEP) \S+ (?:ON (\S+) )?CANCELLED AT \S+ DUE TO ([A-Z ]*[A-Z])/i;
/** A plain cancellation is left out: it follows every crash under `--kill-on-bad-exit`. */
const REASONS = new Map([
  ["TIME LIMIT", "ended by Slurm at its time limit"],
  ["PREEMPTION", "ended by Slurm for preemption"],
  ["NODE FAILURE", "ended by Slurm after a node failure"],
  ["JOB REQUEUE", "ended by Slurm to be requeued"],
]);

export class SlurmReader extends NoticeReader {
  static readonly CLUE = /error: |\*\*\* /;

  read(line: string): void {
    if (!line.includes("error: ") && !line.includes("*** ")) return;
    const [, host, ranks, text] = TASKS.exec(line) ?? [];
    const report = text === undefined ? undefined : fateOfTask(text);
    // Tasks that end together on several hosts are in one line, which does not say who was where.
    const only = host && /[[,]/.test(host) ? undefined : host;
    for (const rank of report ? expandRanks(ranks!) : []) {
      this.emit({ ...report!, host: only, rank });
    }

    const notice = { writer: "slurmstepd", frames: [], message: line } satisfies Partial<Report>;
    for (let kills = Number(OOM_KILLS.exec(line)?.[1]); kills > 0; kills--) {
      this.emit({ ...notice, cause: OUT_OF_MEMORY, signal: SIGKILL });
    }
    const [, firstHost, reason = ""] = ENDED.exec(line) ?? [];
    const cause = OVER_MEMORY.test(line) ? OUT_OF_MEMORY : REASONS.get(reason.toUpperCase());
    if (cause) this.emit({ ...notice, cause, host: firstHost, isWholeJob: true });
  }
}

function fateOfTask(text: string): Report | undefined {
  if (text === "Out Of Memory") return { ...diedOf("srun", SIGKILL), cause: OUT_OF_MEMORY };
  const status = /^Exited with exit code (\d+)/.exec(text)?.[1];
  if (status) return exitedWith("srun", Number(status));
  const signal = signalInWords(text);
  return signal === undefined ? undefined : diedOf("srun", signal);
}
