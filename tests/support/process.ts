/** Starts programs for tests, keeps what they print, and never lets one hang the suite. */

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Passes `env` alone. Otherwise the tests' own variables go too, but not prony's settings. */
  readonly clearEnv?: boolean;
  readonly stdin?: string | Uint8Array<ArrayBuffer>;
  /** The program is then killed and the test fails. */
  readonly timeoutSeconds?: number;
}

export interface Outcome {
  /** 128 + n after signal n. */
  readonly status: number;
  readonly signal: Deno.Signal | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Variables that would change the diagnostics or the label of a run, or the folder of a task. */
const SETTING =
  /^(PRONY_(?!STD$|TEST_)|HFI_|SLURM_|OMPI_|PMIX?_|PSC_MPI_|MPI_RANKID|MPIRUN_|INIT_CWD)/;

/** A started program. With `await using`, it is killed if the test leaves before it ends. */
export class Running {
  readonly pid: number;
  /** What it has printed so far. */
  stdout = "";
  stderr = "";
  readonly finished: Promise<Outcome>;
  readonly #child: Deno.ChildProcess;
  readonly #abandon = new AbortController();
  #hasEnded = false;

  constructor([program, ...args]: readonly string[], options: RunOptions = {}) {
    const inherited = Object.entries(options.clearEnv ? {} : Deno.env.toObject());
    this.#child = new Deno.Command(program!, {
      args,
      cwd: options.cwd,
      clearEnv: true,
      env: {
        ...Object.fromEntries(inherited.filter(([name]) => !SETTING.test(name))),
        ...options.env,
      },
      stdin: options.stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.pid = this.#child.pid;
    this.finished = this.#collect(options);
    // A time-out during `waitFor` must fail that test alone, not its whole file.
    this.finished.catch(() => {});
  }

  kill(signal: Deno.Signal): void {
    try {
      this.#child.kill(signal);
    } catch {
      // It has ended already, which `finished` tells.
    }
  }

  /** Waits until stdout or stderr holds the text. Fails if the program ends first. */
  async waitFor(expected: string | RegExp): Promise<void> {
    const holds = (text: string) =>
      typeof expected === "string" ? text.includes(expected) : expected.test(text);
    await waitUntil(() => this.#hasEnded || holds(this.stdout) || holds(this.stderr), 600);
    if (holds(this.stdout) || holds(this.stderr)) return;
    throw new Error(`Ended without printing ${expected}:\n${this.stdout}${this.stderr}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#abandon.abort();
    await this.finished.catch(() => {});
  }

  async #collect({ stdin, timeoutSeconds = 120 }: RunOptions): Promise<Outcome> {
    const { signal } = this.#abandon;
    signal.addEventListener("abort", () => this.kill("SIGKILL"));
    const timer = setTimeout(() => this.#abandon.abort(), timeoutSeconds * 1000);
    const keep = (name: "stdout" | "stderr") =>
      this.#child[name].pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: (text) => void (this[name] += text) }), { signal });
    const feed = stdin !== undefined && new Blob([stdin]).stream().pipeTo(this.#child.stdin);
    await Promise.allSettled([keep("stdout"), keep("stderr"), feed]);
    const ending = await this.#child.status;
    clearTimeout(timer);
    this.#hasEnded = true;
    const { stdout, stderr } = this;
    if (signal.aborted) throw new Error(`Killed after ${timeoutSeconds} s:\n${stdout}${stderr}`);
    return { status: ending.code, signal: ending.signal, stdout, stderr };
  }
}

export function run(command: readonly string[], options?: RunOptions): Promise<Outcome> {
  return new Running(command, options).finished;
}

export function sleep(seconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}

export async function waitUntil(holds: () => unknown, timeoutSeconds = 60): Promise<void> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  while (!await holds()) {
    if (performance.now() > deadline) throw new Error(`Still false after a long wait: ${holds}`);
    await sleep(0.01);
  }
}
