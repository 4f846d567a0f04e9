/** A folder with inputs for a short run and for an endless one, and the means to start them. */

import { assertEquals } from "@std/assert";
import { type Outcome, Running, waitUntil } from "../support/process.ts";
import { BINARY, TemporaryFolder } from "../support/prony.ts";

export const HOST = Deno.hostname();

/** Which function a signal lands in is a matter of chance. */
export const TYPESCRIPT_FRAME = / {2}#\d+ \S+ at lib\/\S+\.ts:\d+$/m;

const HOSTS = 256;

/** The ranks of `writeExchanges` differ in their sizes on purpose. */
export const UNEVEN_SIZES = { PRONY_SUPPRESS: "collective-mismatch" };

export interface Start {
  readonly flags?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Shell code to run first, in the process that then becomes prony. */
  readonly before?: string;
}

/** Makes stderr a pipe that is full and that nobody reads. */
const FULL_STDERR = "mkfifo full-$$; exec 3<>full-$$; " +
  "dd if=/dev/zero of=full-$$ oflag=nonblock bs=4096 2>/dev/null; exec 2>&3";

export class Scene extends TemporaryFolder {
  constructor() {
    super();
    this.write(
      "platform.xml",
      `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-${HOSTS - 1}"
         speed="1Gf" bw="1GBps" lat="1us"/></platform>`,
    );
    this.writeExchanges("short.trace", 4, 1);
    this.write("hold", "");
  }

  /** All ranks send to all at once, each its own size, which keeps the solver busy. */
  writeExchanges(name: string, ranks: number, rounds: number): void {
    const lines = (rank: number) =>
      `${rank} init\n` + `${rank} alltoall ${100_000 + 7919 * rank} 2000000\n`.repeat(rounds);
    this.write(name, Array.from({ length: ranks }, (_, rank) => lines(rank)).join(""));
  }

  start(trace: string, { flags = [], env, before = "" }: Start = {}): Running {
    const words = ["replay", "-p", "platform.xml", "--json", ...flags, trace];
    const script = `ulimit -c 0\n${before}\nexec "$0" "$@"`;
    return new Running(["sh", "-c", script, BINARY, ...words], {
      cwd: this.path,
      env: { ...UNEVEN_SIZES, ...env },
    });
  }

  runShort(start?: Start): Promise<Outcome> {
    return this.start("short.trace", start).finished;
  }

  /** A short run, held by the file `hold`. */
  async braked(start: Start = {}): Promise<Running> {
    const run = this.start("short.trace", withFlags(start, "--brake", "hold"));
    await run.waitFor("remove the file");
    return run;
  }

  /** A run of 33 million messages, once it has got going. */
  async busy(start: Start = {}): Promise<Running> {
    const run = this.start(this.#endlessTrace(), withFlags(start, "--brake", "absent"));
    await run.waitFor("does not pause");
    return run;
  }

  /** The same with a full stderr. It writes the timeline `t.paje` and the debug file `log`. */
  async busyAndClogged(): Promise<Running> {
    const flags = ["--paje", "t.paje", "--debug", "solver", "--debug-file", this.write("log", "")];
    const run = this.start(this.#endlessTrace(), { before: FULL_STDERR, flags });
    await waitUntil(() => this.read("log") !== "");
    return run;
  }

  #endlessTrace(): string {
    const name = "endless.trace";
    if (!this.list().includes(name)) this.writeExchanges(name, HOSTS, 500);
    return name;
  }

  release(): void {
    Deno.removeSync(this.file("hold"));
  }

  crashFiles(...folders: string[]): string[] {
    return this.list(...folders).filter((name) => name.endsWith(".btr"));
  }
}

function withFlags(start: Start, ...flags: string[]): Start {
  return { ...start, flags: [...start.flags ?? [], ...flags] };
}

export function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** The run ended well, and printed its result. */
export function assertCompleted({ status, stdout, stderr }: Outcome): void {
  assertEquals(status, 0, stderr);
  assertEquals(JSON.parse(stdout).makespan > 0, true);
}

/** Sends the signal, and waits for a stack and then the state. Gives what was printed. */
export async function askForStack(run: Running, signal: Deno.Signal = "SIGUSR1"): Promise<string> {
  const known = run.stderr.length;
  run.kill(signal);
  await waitUntil(() => / state: .*\n/.test(run.stderr.slice(known)));
  return run.stderr.slice(known);
}

/**
 * Asks for a stack, then waits until the run has gone back to work. As it resumes from an answer,
 * V8 may be compiling the driver, with no TypeScript function on the stack for a signal to find.
 */
export async function askAndLetResume(run: Running, signal?: Deno.Signal): Promise<string> {
  const answer = await askForStack(run, signal);
  const cpuNanoseconds = () =>
    Number(Deno.readTextFileSync(`/proc/${run.pid}/schedstat`).split(" ")[0]);
  const answered = cpuNanoseconds();
  await waitUntil(() => cpuNanoseconds() > answered + 3e7);
  return answer;
}

/** The process's own TCP sockets, whatever else listens on this machine. */
export function portsOf(pid: number): string[] {
  const links = [...Deno.readDirSync(`/proc/${pid}/fd`)].map(({ name }) => {
    try {
      return Deno.readLinkSync(`/proc/${pid}/fd/${name}`);
    } catch {
      return "closed meanwhile";
    }
  });
  const tables = [...Deno.readDirSync(`/proc/${pid}/net`)].filter(({ name }) =>
    /^tcp6?$/.test(name)
  );
  return tables.flatMap(({ name }) => Deno.readTextFileSync(`/proc/${pid}/net/${name}`).split("\n"))
    .filter((line) => links.includes(`socket:[${line.trim().split(/\s+/)[9]}]`));
}

/** The folder into which the binary was unpacked, for a run whose TMPDIR is the scene. */
export function cacheOf(scene: Scene): string {
  const base = `prony-${Deno.uid()}`;
  return scene.file(base, scene.list(base)[0]!);
}
