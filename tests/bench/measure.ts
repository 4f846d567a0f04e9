/** The wall time and peak memory of a whole process. */

export interface Measurement {
  readonly seconds: number;
  /** Of the largest process among the command and its children. */
  readonly peakBytes: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a command to its end under GNU time, and throws if it fails. */
export function measure(command: readonly string[], folder?: string): Measurement {
  const report = Deno.makeTempFileSync();
  try {
    const args = ["--format=%M", `--output=${report}`, ...command];
    const start = performance.now();
    const output = new Deno.Command("time", { args, cwd: folder, stdin: "null" }).outputSync();
    const seconds = (performance.now() - start) / 1000;
    const stdout = new TextDecoder().decode(output.stdout);
    const stderr = new TextDecoder().decode(output.stderr);
    if (!output.success) {
      throw new Error(`${command[0]} ended with status ${output.code}: ${stderr.slice(-2000)}`);
    }
    return { seconds, peakBytes: 1024 * Number(Deno.readTextFileSync(report)), stdout, stderr };
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error('GNU time is needed to measure memory: install the package "time"');
  } finally {
    Deno.removeSync(report);
  }
}

/** The run that took the median time, of `runs` of them. */
export function medianOf(runs: number, run: () => Measurement): Measurement {
  const byTime = Array.from({ length: runs }, run).sort((a, b) => a.seconds - b.seconds);
  return byTime[runs >> 1]!;
}
