/** A real Slurm, which only the commands started through it can reach. */

import { assertEquals } from "@std/assert";
import { missingPeers } from "../support/peers.ts";
import { type Outcome, Running, type RunOptions } from "../support/process.ts";
import { inProject, MISSING_FOR_BINARY, TemporaryFolder } from "../support/prony.ts";

const PROGRAMS = ["/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged", "sbatch", "ip"];
const SCRIPT = "tests/slurm/cluster.sh";
const UNSHARE = ["--net", "--uts", "--pid", "--mount-proc", "--kill-child"];

/** `others` are further programs that a test needs. */
export function missingForSlurm(...others: string[]): string | undefined {
  const missing = MISSING_FOR_BINARY ??
    missingPeers([...PROGRAMS, "unshare", "nsenter", ...others]);
  if (missing !== undefined) return missing;
  const canUnshare = Deno.uid() === 0 &&
    new Deno.Command("unshare", { args: [...UNSHARE, "true"] }).outputSync().success;
  return canUnshare ? undefined : "needs root, with the right to make namespaces";
}

export class Cluster {
  readonly #folder = new TemporaryFolder();
  /** Its input ends with the tests' process too, however that dies. */
  readonly #holder: Deno.ChildProcess;

  /** `setting` is more lines of `slurm.conf`. If they ask for slurmdbd, it is started too. */
  constructor(setting = "", nodes: readonly string[] = ["localhost"]) {
    this.#holder = new Deno.Command("unshare", {
      args: [
        ...UNSHARE,
        "bash",
        "-c",
        'exec bash "$0" "$@" 2> errors',
        inProject(SCRIPT),
        setting,
        ...nodes,
      ],
      cwd: this.#folder.path,
      stdin: "piped",
      stdout: "piped",
    }).spawn();
  }

  async start(): Promise<void> {
    for await (const text of this.#holder.stdout.pipeThrough(new TextDecoderStream())) {
      if (text.includes("ready")) return;
    }
    throw new Error(`Slurm did not start:\n${this.#folder.read("errors")}`);
  }

  /** Starts a command on the login node. */
  spawn(command: readonly string[], options: RunOptions = {}): Running {
    const entered = ["nsenter", `--target=${this.#holder.pid}`, "--net", "--uts", ...command];
    const env = {
      PATH: Deno.env.get("PATH")!,
      SLURM_CONF: this.#folder.file("slurm.conf"),
      // The node's process ids mean nothing to the runs of other tests.
      PRONY_RUN_DIR: this.#folder.path,
      ...options.env,
    };
    return new Running(entered, { timeoutSeconds: 300, ...options, clearEnv: true, env });
  }

  run(command: readonly string[], options?: RunOptions): Promise<Outcome> {
    return this.spawn(command, options).finished;
  }

  /** The lines that a command prints. It must succeed. */
  async lines(...command: string[]): Promise<string[]> {
    const { status, stdout, stderr } = await this.run(command);
    assertEquals(status, 0, `${command.join(" ")}: ${stderr}`);
    return stdout.split("\n").filter(Boolean);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#holder.stdin.close().catch(() => {});
    await this.#holder.status;
    this.#folder[Symbol.dispose]();
  }
}
