/** One process of prony, kept within its limits. */

import { reasonOf, SurroundingsError } from "../base/mod.ts";
import { unlessItFails } from "../base/io/mod.ts";
import { RANK_VARIABLES, readSystemFile } from "../diagnostics/mod.ts";
import { changing } from "./files.ts";
import { RUN_FILES } from "./folder.ts";
import { INTERRUPTED, type Limits } from "./model.ts";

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

export class Child {
  readonly #process: Deno.ChildProcess;
  readonly #start = performance.now();
  readonly #files: readonly Deno.FsFile[];
  #stoppedAs: string | undefined;
  #killTime = Infinity;

  constructor([program, ...args]: readonly string[], cwd: string, private readonly folder: string) {
    this.#files = [RUN_FILES.stdout, RUN_FILES.log]
      .map((name) => changing(folder, () => Deno.createSync(`${folder}/${name}`)));
    const env = Deno.env.toObject();
    for (const name of RANK_VARIABLES) delete env[name];
    // The launcher then has the run killed if this process dies.
    if (env.PRONY_INTERNAL_EXECUTABLE !== undefined) env.PRONY_INTERNAL_PARENT = `${Deno.pid}`;
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    try {
      this.#process = new Deno.Command(program!, { args, cwd, env, clearEnv: true, ...streams })
        .spawn();
    } catch (error) {
      for (const file of this.#files) file.close();
      throw new SurroundingsError(`Cannot start ${program} in ${cwd}: ${reasonOf(error)}`);
    }
  }

  get pid(): number {
    return this.#process.pid;
  }

  /** Call it once. It ends when the process has, and all that it printed is in its files. */
  async wait(limits: Limits, stop: AbortSignal): Promise<Ending> {
    const drain = new AbortController(), { stdout, stderr, status } = this.#process;
    const copies = Promise.allSettled(
      [stdout, stderr].map((stream, at) => copy(stream, this.#files[at]!, drain.signal)),
    );
    const watch = setInterval(() => this.#enforce(limits, stop), WATCH_MILLISECONDS);
    const { code, signal } = await status, wallSeconds = this.#seconds();
    clearInterval(watch);
    const deadline = setTimeout(() => drain.abort(), DRAIN_MILLISECONDS);
    const failure = (await copies).find((copy) => copy.status === "rejected");
    clearTimeout(deadline);
    if (failure && !drain.signal.aborted) {
      throw new SurroundingsError(
        `${this.folder}: Cannot write what the run printed: ${reasonOf(failure.reason)}`,
      );
    }
    return { code, signal, stoppedAs: this.#stoppedAs, wallSeconds };
  }

  /** A run over a limit is killed outright, so that it leaves its flight recorder. */
  #enforce({ timeoutSeconds = Infinity, memoryMebibytes }: Limits, stop: AbortSignal): void {
    if (this.#stoppedAs !== undefined) {
      if (performance.now() > this.#killTime) this.#end(this.#stoppedAs, "SIGKILL");
    } else if (stop.aborted) this.#end(INTERRUPTED, "SIGTERM");
    else if (this.#seconds() > timeoutSeconds) this.#end("timeout", "SIGKILL");
    else if (memoryMebibytes !== undefined && this.#peakMebibytes() > memoryMebibytes) {
      this.#end("memory limit", "SIGKILL");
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

  #peakMebibytes(): number {
    const status = readSystemFile(`/proc/${this.pid}/status`);
    return Number(/^Vm(?:HWM|RSS):\s*(\d+)/m.exec(status)?.[1] ?? 0) / 1024;
  }
}

/** The file's own stream would hold text back, and a log must be readable while its run lives. */
async function copy(from: ReadableStream<Uint8Array>, to: Deno.FsFile, signal: AbortSignal) {
  using file = to;
  const write = (bytes: Uint8Array) => {
    for (let written = 0; written < bytes.length;) {
      written += file.writeSync(bytes.subarray(written));
    }
  };
  await from.pipeTo(new WritableStream({ write }), { signal });
}
