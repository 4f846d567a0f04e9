/** Reads the single lines in which Open MPI's launcher, a shell or an MPI tells of a death. */

import {
  diedOf,
  type Emit,
  numberIn,
  type Report,
  type ReportReader,
  signalInWords,
} from "../crash.ts";

/** A shell that runs a program exits with this plus the signal that ended the program. */
const SHELL_SIGNAL_BASE = 128;
/** ILL, ABRT, BUS, FPE, KILL, SEGV and TERM. Other statuses are more likely a program's own. */
export const USUAL_SIGNALS: readonly number[] = [4, 6, 7, 8, 9, 11, 15];

/** What a parent knows of a process that ended with a status. */
export function exitedWith(writer: Report["writer"], status: number): Report {
  const signal = status - SHELL_SIGNAL_BASE;
  return USUAL_SIGNALS.includes(signal)
    ? diedOf(writer, signal)
    : { writer, cause: `exit status ${status}`, frames: [], status, isPlainExit: true };
}

export abstract class NoticeReader implements ReportReader {
  constructor(readonly emit: Emit) {}
  abstract read(line: string): void;
  end(): void {}
}

const NOTICED =
  /noticed that process rank (\d+) with PID (\d+) on node (\S+) exited on(?: signal (\d+))?/;

export class MpirunReader extends NoticeReader {
  static readonly CLUE = /noticed that |Process name: /;

  /** The start of a notice, which Open MPI 5 folds at any word. */
  #start: string | undefined;
  #exitedRank: number | undefined;

  read(next: string): void {
    const line = this.#start === undefined ? next : `${this.#start} ${next}`;
    const isFolded = this.#start !== undefined;
    this.#start = undefined;
    if (line.includes(" noticed that process rank ")) {
      const [, rank, pid, host, signal] = NOTICED.exec(line) ?? [];
      if (signal === undefined) return void (this.#start = isFolded ? undefined : line);
      // Open MPI 4 writes 0 for a pid that it does not know.
      const who = { rank: Number(rank), pid: Number(pid) || undefined, host };
      this.emit({ ...diedOf("mpirun", Number(signal)), ...who });
    } else if (line.includes("Process name: [")) {
      this.#exitedRank = numberIn(/,(\d+)\]$/.exec(line)?.[1]);
    } else if (this.#exitedRank !== undefined) {
      const status = /Exit code: +(\d+)$/.exec(line)?.[1];
      if (status) this.emit({ ...exitedWith("mpirun", Number(status)), rank: this.#exitedRank });
      this.#exitedRank = undefined;
    }
  }
}

const SHELL = /: line \d+: +(\d+) ([A-Z].*)$/;
/** The death of a launcher is not that of a rank. */
const LAUNCHER = /[ /](srun|mpirun|mpiexec)\b/;

export class ShellReader extends NoticeReader {
  static readonly CLUE = /: line /;

  read(line: string): void {
    const [, pid, text] = line.includes(": line ") && SHELL.exec(line) || [];
    const signal = text && !LAUNCHER.test(text) && signalInWords(text);
    if (signal) this.emit({ ...diedOf("shell", signal), pid: Number(pid) });
  }
}

const OPEN_MPI_ABORT = /^MPI_ABORT was invoked on rank (\d+) in communicator (\S+)/;
const OPEN_MPI_ERROR = /^\[([\w.-]+):(\d+)\] \*\*\* (An error occurred in \w+)/;
const MPICH_ABORT =
  /^(?:Abort\(-?\d+\)(?: on node (\d+))?.*?: )?(?:(application called MPI_Abort\(.*)|(Fatal error in (?:P?MPI|internal)_.*?)(?:, error stack:)?)$/;

export class MpiAbortReader extends NoticeReader {
  static readonly CLUE = /MPI_A|rror (occurred )?in /;

  read(line: string): void {
    if (!MpiAbortReader.CLUE.test(line)) return;
    const abort = { writer: "mpi-abort", cause: "MPI_Abort", frames: [] } satisfies Report;
    const error = { ...abort, cause: "a fatal MPI error" };
    const [, rank, communicator] = OPEN_MPI_ABORT.exec(line) ?? [];
    if (rank) {
      const isWorld = communicator === "MPI_COMM_WORLD";
      return this.emit({ ...abort, rank: isWorld ? Number(rank) : undefined });
    }
    const [, host, pid, message] = OPEN_MPI_ERROR.exec(line) ?? [];
    if (host) return this.emit({ ...error, host, pid: Number(pid) || undefined, message });
    const [, node, call, fault] = MPICH_ABORT.exec(line) ?? [];
    if (call ?? fault) {
      this.emit({ ...call ? abort : error, rank: numberIn(node), message: call ?? fault });
    }
  }
}
