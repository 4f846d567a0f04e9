/** Reads the banner of Hydra, the launcher of MPICH, MVAPICH and Intel MPI. */

import { diedOf, numberIn, type Report } from "../crash.ts";
import { exitedWith, NoticeReader, USUAL_SIGNALS } from "./notices.ts";

const PROCESS = /^= +(?:RANK (\d+) )?PID (\d+) RUNNING AT (\S+)/;
const FATE = /^= +(?:EXIT (CODE|STATUS)|KILLED BY SIGNAL): (\d+)/;

export class HydraReader extends NoticeReader {
  static readonly CLUE = /BAD TERMINATION/;

  #process: Pick<Report, "rank" | "pid" | "host"> | undefined;

  read(line: string): void {
    if (!line.startsWith("= ")) return;
    if (line.includes("BAD TERMINATION")) this.#process = {};
    const [, rank, pid, host] = PROCESS.exec(line) ?? [];
    if (host) this.#process = { rank: numberIn(rank), pid: Number(pid), host };
    const [, exit, digits] = FATE.exec(line) ?? [];
    if (digits === undefined || !this.#process) return;
    // MPICH writes a signal as a code too, with 128 added if a core was dumped.
    const number = Number(digits);
    const isSignal = exit === undefined || (exit === "CODE" && USUAL_SIGNALS.includes(number));
    const report = isSignal ? diedOf("mpirun", number) : exitedWith("mpirun", number);
    this.emit({ status: number, ...report, ...this.#process });
    this.#process = undefined;
  }
}
