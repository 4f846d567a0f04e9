/** Watches a worker, so that an input that hangs or kills it is a finding too. */

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const MEMORY_KIBIBYTES = 3_000_000;

export interface Trial {
  readonly seed: number;
  readonly reader?: string;
  readonly outcome: "result" | "message" | "long" | "flaw";
  readonly flaw?: string;
}

export async function* fuzz(seed: number, end: number, hangSeconds: number): AsyncGenerator<Trial> {
  const { flags } = await chooseStd();
  using folder = new TemporaryFolder();
  while (seed < end) {
    const worker = [inProject("tests/fuzz/worker.ts"), folder.path, `${seed}`, `${end}`];
    const script = `ulimit -c 0; ulimit -d ${MEMORY_KIBIBYTES}; exec "$@"`;
    await using child = new Deno.Command("sh", {
      args: ["-c", script, "sh", Deno.execPath(), "run", "-A", "--no-check", ...flags, ...worker],
      stdin: "null",
      stdout: "piped",
    }).spawn();
    let flaw = "the process died", timer;
    const watch = () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        flaw = `no answer in ${hangSeconds} s`;
        child.kill("SIGKILL");
      }, hangSeconds * 1000);
    };
    try {
      watch();
      for await (const line of createInterface(Readable.fromWeb(child.stdout))) {
        watch();
        seed++;
        yield JSON.parse(line);
      }
    } finally {
      clearTimeout(timer);
    }
    if (seed < end) yield { seed: seed++, outcome: "flaw", flaw };
  }
}
