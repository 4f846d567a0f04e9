/** A scheduler that prony starts, and that does not outlive it. */

import { statusOf, unlessItFails } from "../../base/io/mod.ts";
import { reasonOf, sleep, SurroundingsError, type Warn } from "../../base/mod.ts";
import { PATH_LIMIT_BYTES } from "./endpoint.ts";

const PRIVATE_VARIABLE = /^(PRONY_INTERNAL_|DENO_)/;
/** After the last reply, for the scheduler to write its own results. */
const FAREWELL_SECONDS = 5;
/** Between TERM and KILL. */
const GRACE_SECONDS = 2;
const POLL_MILLISECONDS = 5;
const SOCKET_NAME = "socket";
/** The private folder's name and the socket's, with room to spare. */
const NAMES_BYTES = 40;

/** Its input ends when prony does, even by KILL or a crash. It gets the group and the folder. */
const GUARD_SCRIPT = `read -r _; kill -TERM "-$1"; [ -z "$2" ] || rm -rf -- "$2"
kill -CONT "-$1" && sleep ${GRACE_SECONDS} && kill -KILL "-$1"`;

export class SchedulerProcess {
  readonly endpoint: string;
  /** As the shell got it. */
  readonly command: string;
  readonly ended: Promise<Deno.CommandStatus>;
  readonly #folder: string | undefined;
  /** The shell's pid, which also names the group that holds its children. */
  readonly #pid: number | undefined;
  readonly #guard: Deno.ChildProcess;

  /** With no `endpoint`, the scheduler gets a private one. */
  constructor(template: string, endpoint: string | undefined) {
    try {
      if (endpoint === undefined) this.#folder = privateFolder();
      this.endpoint = endpoint ?? `ipc://${this.#folder}/${SOCKET_NAME}`;
      this.command = template.split("{endpoint}").join(this.endpoint);
      const child = startShell([this.command], "null", "inherit");
      this.#pid = child.pid;
      this.ended = child.status;
      const words = [GUARD_SCRIPT, "prony-guard", `${child.pid}`, this.#folder ?? ""];
      this.#guard = startShell(words, "piped", "null");
    } catch (error) {
      this.#signalGroup("SIGKILL");
      this.#removeFolder();
      throw new SurroundingsError(`Cannot start the scheduler: ${reasonOf(error)}`);
    }
  }

  /** How it ended, as the middle of a sentence, or `undefined` if it still runs by then. */
  async endingWithin(milliseconds: number): Promise<string | undefined> {
    const status = await this.#statusWithin(milliseconds);
    return status && describe(status);
  }

  /** Waits for its end, and words it as `endingWithin` does unless it was a success. */
  async failure(): Promise<string | undefined> {
    const status = await this.ended;
    return status.success ? undefined : describe(status);
  }

  /** Ends it with its children. One that `hasSeenEnd` is first left to end by itself. */
  async stop(hasSeenEnd: boolean, warn: Warn): Promise<void> {
    if (hasSeenEnd) {
      const status = await this.#statusWithin(FAREWELL_SECONDS * 1000);
      if (status === undefined) {
        warn(`Stopping the scheduler, which still runs ${FAREWELL_SECONDS} s after the end`);
      } else if (!status.success) warn(`The scheduler ${describe(status)} after the end`);
    }
    this.#signalGroup("SIGTERM");
    const deadline = performance.now() + GRACE_SECONDS * 1000;
    // CONT tells whether any is left, and lets one that was suspended take its TERM.
    while (this.#signalGroup("SIGCONT")) {
      const isOverdue = performance.now() > deadline;
      if (isOverdue) this.#signalGroup("SIGKILL");
      await sleep(POLL_MILLISECONDS);
      if (isOverdue) break;
    }
    this.#removeFolder();
    unlessItFails(() => this.#guard.kill("SIGKILL"));
    await this.#guard.status;
    await this.#guard.stdin.close();
  }

  #statusWithin(milliseconds: number): Promise<Deno.CommandStatus | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(undefined), milliseconds);
      this.ended.then((status) => {
        clearTimeout(timer);
        resolve(status);
      });
    });
  }

  /** Returns false if no process of the group is left. */
  #signalGroup(signal: Deno.Signal): boolean {
    if (this.#pid === undefined) return false;
    try {
      Deno.kill(-this.#pid, signal);
      return true;
    } catch {
      return false;
    }
  }

  #removeFolder(): void {
    const folder = this.#folder;
    if (folder !== undefined) unlessItFails(() => Deno.removeSync(folder, { recursive: true }));
  }
}

/** A folder of mode 0700, whose path fits a socket and means the same to a shell however quoted. */
function privateFolder(): string {
  const preferred = Deno.env.get("TMPDIR") ?? "";
  const isUsable = /^\/[\w./+-]*$/.test(preferred) &&
    preferred.length + NAMES_BYTES <= PATH_LIMIT_BYTES &&
    statusOf(preferred) !== undefined;
  return Deno.makeTempDirSync({ dir: isUsable ? preferred : "/tmp", prefix: "prony-" });
}

/** In a session of its own, so that Ctrl-C reaches prony alone, which then stops it in order. */
function startShell(
  words: readonly string[],
  stdin: "null" | "piped",
  output: "null" | "inherit",
): Deno.ChildProcess {
  const variables = Object.entries(Deno.env.toObject());
  return new Deno.Command("/bin/sh", {
    args: ["-c", ...words],
    clearEnv: true,
    env: Object.fromEntries(variables.filter(([name]) => !PRIVATE_VARIABLE.test(name))),
    detached: true,
    stdin,
    stdout: output,
    stderr: output,
  }).spawn();
}

function describe({ code, signal }: Deno.CommandStatus): string {
  return signal === null ? `exited with status ${code}` : `was killed by ${signal}`;
}
