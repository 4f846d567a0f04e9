/** Runs a Slurm command, never through a shell. */

import { unlessItFails } from "../base/io/mod.ts";
import { reasonOf, SurroundingsError } from "../base/mod.ts";

/** A Slurm command has failed. The message holds its own words. */
export class SlurmRefusal extends SurroundingsError {
  constructor(program: string, readonly words: string, readonly stdout = "") {
    super(`${program} failed:\n${words.replace(/^/gm, "  ")}`);
  }
}

interface CallOptions {
  /** The names of the variables that the command must not get. */
  readonly without: RegExp;
  /** Those that it gets besides. */
  readonly env?: Readonly<Record<string, string>>;
  /** Is given all that the command has said on stderr so far. Returns whether to end it. */
  readonly listen?: (words: string) => boolean;
}

/** `words` are what it said on stderr. */
export async function callSlurm(
  program: string,
  args: string[],
  { without, env: added, listen }: CallOptions,
): Promise<{ stdout: string; words: string }> {
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) => !without.test(name));
  const env = { ...Object.fromEntries(kept), ...added };
  const options = { args, stdin: "null", clearEnv: true, env } as const;
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(program, { ...options, stdout: "piped", stderr: "piped" }).spawn();
  } catch (error) {
    const reason = error instanceof Deno.errors.NotFound ? "it is not on PATH" : reasonOf(error);
    throw new SurroundingsError(
      `Cannot run ${program}: ${reason}. Call prony on a login node of the Slurm cluster`,
    );
  }
  const printed = { stdout: "", stderr: "" }, abandon = new AbortController();
  const keep = (name: keyof typeof printed) => {
    const write = (text: string) => {
      printed[name] += text;
      if (name !== "stderr" || !listen?.(printed.stderr)) return;
      unlessItFails(() => child.kill("SIGKILL"));
      // The child of a site's wrapper would hold the streams open.
      abandon.abort();
    };
    return child[name].pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write }), { signal: abandon.signal });
  };
  await Promise.allSettled([keep("stdout"), keep("stderr")]);
  const { success, code } = await child.status, { stdout } = printed, words = printed.stderr.trim();
  if (success && !abandon.signal.aborted) return { stdout, words };
  throw new SlurmRefusal(program, words || stdout.trim() || `status ${code}`, stdout);
}
