/** Runs prony as its users do: the compiled binary, or with `fromSource` the checkout. */

import { dirname, join, resolve } from "@std/path";
import { inProject } from "../../lib/binary/build/project.ts";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { missingForBinary } from "../../lib/binary/build/toolchain.ts";
import { sourceInvocation } from "../../lib/binary/build/unpacked.ts";
import { missingPeers, type TestBody, testUnless } from "./peers.ts";
import { type Outcome, Running, type RunOptions } from "./process.ts";

export { inProject };

export const BINARY = resolve(Deno.env.get("PRONY_TEST_BINARY") || inProject("dist/prony"));

/** Why this machine has no binary to test, if it has none. */
export const MISSING_FOR_BINARY = missingForBinary();

/** A test of the binary. `peers` are other programs that it needs. */
export function testWithBinary(name: string, body: TestBody, peers: readonly string[] = []): void {
  testUnless(MISSING_FOR_BINARY ?? missingPeers(peers), name, body);
}

export function spawnProny(args: readonly string[], options?: RunOptions): Running {
  return new Running([BINARY, ...args], options);
}

export function runProny(args: readonly string[], options?: RunOptions): Promise<Outcome> {
  return spawnProny(args, options).finished;
}

/** The same from source, which works on any machine and needs no `deno task compile`. */
export const fromSource = {
  async spawn(args: readonly string[], options: RunOptions = {}): Promise<Running> {
    const { command, variables } = await sourceInvocation((await chooseStd()).flags);
    return new Running([...command, ...args], {
      ...options,
      env: { ...variables, ...options.env },
    });
  },
  async run(args: readonly string[], options?: RunOptions): Promise<Outcome> {
    return (await fromSource.spawn(args, options)).finished;
  },
};

/** A fresh folder, removed at the end of the scope: `using folder = new TemporaryFolder()`. */
export class TemporaryFolder {
  readonly path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "prony-test-" }));

  file(...names: string[]): string {
    return join(this.path, ...names);
  }

  /** Writes a file, and any folders above it, and returns its path. */
  write(name: string, content: string | Uint8Array, mode?: number): string {
    const path = this.file(name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(path, bytes, { mode });
    return path;
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.file(name));
  }

  /** The sorted names in the folder, or in one below it. */
  list(...names: string[]): string[] {
    return [...Deno.readDirSync(this.file(...names))].map(({ name }) => name).sort();
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.path, { recursive: true });
  }
}
