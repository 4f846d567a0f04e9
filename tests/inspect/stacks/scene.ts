/** A folder whose runs no other test sees, and the trees of their stacks. */

import { assertEquals } from "@std/assert";
import type { StackNode, StackTree } from "../../../lib/inspect/stacks/tree.ts";
import { run, type Running } from "../../support/process.ts";
import { inProject, runProny, spawnProny, TemporaryFolder } from "../../support/prony.ts";

export const source = (name: string) => inProject(`tests/inspect/stacks/${name}`);

/** Such as `stuck at deadlock.c:8`, for the first line of the source that holds the text. */
export function frameAt(name: string, file: string, text: string): string {
  const lines = Deno.readTextFileSync(source(file)).split("\n");
  return `${name} at ${file}:${lines.findIndex((line) => line.includes(text)) + 1}`;
}

/** A line for each innermost frame: its ranks, and the frames that lead there without folders. */
export function pathsIn({ programs }: StackTree): string[] {
  const below = ({ frame, ranks, children }: StackNode, outer: string[]): string[] => {
    const path = [...outer, frame.replace(/ at .*\//, " at ")];
    if (children.length === 0) return [`${ranks}: ${path.join(" > ")}`];
    return children.flatMap((child) => below(child, path));
  };
  return programs.flatMap((program) => below(program, []));
}

export class StackScene extends TemporaryFolder {
  readonly options = { cwd: this.path, env: { PRONY_RUN_DIR: this.path, DEBUGINFOD_URLS: "" } };

  prony(...args: string[]) {
    return runProny(args, this.options);
  }

  exec(words: string[], env = {}): Running {
    return spawnProny(["exec", ...words], { cwd: this.path, env: { ...this.options.env, ...env } });
  }

  async json(...args: string[]) {
    const { status, stdout, stderr } = await this.prony(...args, "--json");
    assertEquals([status, stderr], [0, ""]);
    return JSON.parse(stdout);
  }

  async paths(): Promise<string[]> {
    return pathsIn(await this.json("stack", "--all"));
  }

  async buildWaiters(...flags: string[]): Promise<string> {
    const path = this.file("waiters");
    const built = await run(["gcc", "-g", "-pthread", ...flags, source("waiters.c"), "-o", path]);
    assertEquals(built.status, 0, built.stderr);
    return path;
  }
}
