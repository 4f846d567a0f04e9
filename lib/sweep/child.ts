/** One process of prony, each of whose runs is kept within its limits. */

import { reasonOf, SurroundingsError } from "../base/mod.ts";
import { encodeRun, END_OF_RUN, unlessItFails, WORKER_VARIABLE } from "../base/io/mod.ts";
import { RANK_VARIABLES, readSystemFile } from "../diagnostics/mod.ts";
import { changing } from "./files.ts";
import { RUN_FILES } from "./folder.ts";
import { INTERRUPTED, type Limits, MEMORY_LIMIT } from "./model.ts";

const WATCH_MILLISECONDS = 50;
/** From asking a run to stop until killing it. */
const GRACE_MILLISECONDS = 2000;
/** Some process that the run has left behind may hold its streams open for ever. */
const DRAIN_MILLISECONDS = 5000;

export interface Ending {
  readonly code: number;
  readonly signal: Deno.Signal | null;
  /** The status of a run that we ended. */
  readonly stoppedAs: string | undefined;
  readonly wallSeconds: number;
}

type Exit = Pick<Ending, "code" | "signal">;
type Reader = ReadableStreamDefaultReader<Uint8Array>;

export class Child {
  /** How many runs it has begun. */
  runCount = 0;
  /** Whether it is a worker whose last run has ended well. */
  isIdle = false;
  readonly #process: Deno.ChildProcess;
  readonly #outputs: readonly Reader[];
  /** Only a worker has one. */
  readonly #input: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #folder = "";
  #files: readonly Deno.FsFile[] = [];
  #start = 0;
  #stoppedAs: string | undefined;
  #killTime = Infinity;

  /** The command line is its first run, whose streams go to `folder`. */
  constructor(
    [program, ...args]: readonly string[],
    cwd: string,
    folder: string,
    isWorker: boolean,
  ) {
    this.#begin(folder);
    const env = Deno.env.toObject();
    for (const name of RANK_VARIABLES) delete env[name];
    // The launcher then has the run killed if this process dies.
    if (env.PRONY_INTERNAL_EXECUTABLE !== undefined) env.PRONY_INTERNAL_PARENT = `${Deno.pid}`;
    if (isWorker) env[WORKER_VARIABLE] = "1";
    const streams = {
      stdin: isWorker ? "piped" : "null",
      stdout: "piped",
      stderr: "piped",
    } as const;
    try {
      this.#process = new Deno.Command(program!, { args, cwd, env, clearEnv: true, ...streams })
        .spawn();
    } catch (error) {
      for (const file of this.#files) file.close();
      throw new SurroundingsError(`Cannot start ${program} in ${cwd}: ${reasonOf(error)}`);
    }
    this.#outputs = [this.#process.stdout.getReader(), this.#process.stderr.getReader()];
    this.#input = isWorker ? this.#process.stdin.getWriter() : undefined;
  }

  get pid(): number {
    return this.#process.pid;
  }

  /** Gives an idle worker a run. */
  startNext(words: readonly string[], folder: string): void {
    this.#begin(folder);
    // If it has died meanwhile, `wait` tells how.
    this.#input!.write(encodeRun(words)).catch(() => {});
  }

  /** Call it once for each run. It ends when the run has, and all that it printed is in its files. */
  async wait(limits: Limits, stop: AbortSignal): Promise<Ending> {
    const copies = Promise.allSettled(
      this.#outputs.map((output, at) => copy(output, this.#files[at]!, this.#input !== undefined)),
    );
    const goesOn = copies.then((all) => all.every((it) => it.status === "fulfilled" && it.value));
    const watch = setInterval(() => this.#enforce(limits, stop), WATCH_MILLISECONDS);
    const { code, signal } = await Promise.race([
      this.#process.status,
      goesOn.then((goesOn) => goesOn ? { code: 0, signal: null } : this.#exit()),
    ]);
    const wallSeconds = this.#seconds();
    clearInterval(watch);
    const deadline = setTimeout(() => this.#stopReading(), DRAIN_MILLISECONDS);
    const failure = (await copies).find((copy) => copy.status === "rejected");
    clearTimeout(deadline);
    if (failure) {
      throw new SurroundingsError(
        `${this.#folder}: Cannot write what the run printed: ${reasonOf(failure.reason)}`,
      );
    }
    this.isIdle = await goesOn && code === 0 && this.#stoppedAs === undefined;
    return { code, signal, stoppedAs: this.#stoppedAs, wallSeconds };
  }

  /** Lets a worker end that has no run. */
  async dismiss(): Promise<void> {
    this.isIdle = false;
    await this.#exit();
    this.#stopReading();
  }

  /** Over all its runs. */
  peakMebibytes(): number {
    const status = readSystemFile(`/proc/${this.pid}/status`);
    return Number(/^Vm(?:HWM|RSS):\s*(\d+)/m.exec(status)?.[1] ?? 0) / 1024;
  }

  #begin(folder: string): void {
    this.#files = [RUN_FILES.stdout, RUN_FILES.log]
      .map((name) => changing(folder, () => Deno.createSync(`${folder}/${name}`)));
    this.#folder = folder;
    this.#start = performance.now();
    this.isIdle = false;
    this.runCount++;
  }

  #exit(): Promise<Exit> {
    // It may have ended already.
    this.#input?.close().catch(() => {});
    return this.#process.status;
  }

  #stopReading(): void {
    for (const output of this.#outputs) output.cancel().catch(() => {});
  }

  /** A run over a limit is killed outright, so that it leaves its flight recorder. */
  #enforce({ timeoutSeconds = Infinity, memoryMebibytes }: Limits, stop: AbortSignal): void {
    if (this.#stoppedAs !== undefined) {
      if (performance.now() > this.#killTime) this.#end(this.#stoppedAs, "SIGKILL");
    } else if (stop.aborted) this.#end(INTERRUPTED, "SIGTERM");
    else if (this.#seconds() > timeoutSeconds) this.#end("timeout", "SIGKILL");
    else if (memoryMebibytes !== undefined && this.peakMebibytes() > memoryMebibytes) {
      this.#end(MEMORY_LIMIT, "SIGKILL");
    }
  }

  #end(status: string, signal: Deno.Signal): void {
    this.#stoppedAs = status;
    this.#killTime = performance.now() + GRACE_MILLISECONDS;
    // It may just have ended by itself.
    unlessItFails(() => this.#process.kill(signal));
  }

  #seconds(): number {
    return (performance.now() - this.#start) / 1000;
  }
}

/**
 * Copies up to the end of the stream or of a worker's run, and says whether the stream goes on. It
 * holds no text back, since a log must be readable while its run lives.
 */
async function copy(from: Reader, to: Deno.FsFile, isOfWorker: boolean): Promise<boolean> {
  using file = to;
  try {
    for (let bytes; (bytes = (await from.read()).value) !== undefined;) {
      const endsRun = isOfWorker && bytes.at(-1) === END_OF_RUN;
      const end = endsRun ? bytes.length - 1 : bytes.length;
      for (let done = 0; done < end;) done += file.writeSync(bytes.subarray(done, end));
      if (endsRun) return true;
    }
    return false;
  } catch (error) {
    // Otherwise the run would wait for ever on a full pipe.
    await from.cancel();
    throw error;
  }
}
