/** Reads and runs the examples of a page: its fenced blocks marked `console`. */

import { assert, assertEquals } from "@std/assert";
import { OPEN_MPI } from "./mpi.ts";
import { run } from "./process.ts";
import { BINARY, TemporaryFolder } from "./prony.ts";

interface ConsoleBlock {
  readonly line: number;
  readonly commands: string[];
  /** Lines of the output, in order. `...` stands for anything. */
  readonly expected: string[];
}

const BLOCK_START = "--- next console block ---";
/** So that a page's `mpirun`, with no flags, works on any machine and stays on it. */
const PLAIN_MPIRUN = {
  ...OPEN_MPI.variables,
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_rmaps_base_oversubscribe: "1",
};

export function consoleBlocks(page: string): ConsoleBlock[] {
  return [...page.matchAll(/^( *)(`{3,})console\n(.*?)^\1\2$/gms)].map((match) => {
    const lines = match[3]!.split("\n").map((line) => line.slice(match[1]!.length));
    const line = page.slice(0, match.index).split("\n").length;
    const block: ConsoleBlock = { line, commands: [], expected: [] };
    while (lines.length > 0) {
      const text = lines.shift()!;
      if (text.startsWith("$ ")) block.commands.push(takeCommand(text.slice(2), lines));
      else if (!["", "..."].includes(text.trim())) block.expected.push(text.trim());
    }
    return block;
  });
}

/** Takes from `rest` the lines that a backslash or a here-document adds to the command. */
function takeCommand(firstLine: string, rest: string[]): string {
  const lines = [firstLine];
  while (lines.at(-1)!.endsWith("\\") && rest.length > 0) lines.push(rest.shift()!);
  const delimiter = /(?<!<)<<-?\s*["']?(\w+)/.exec(lines.join("\n"))?.[1];
  if (delimiter !== undefined) {
    const end = rest.findIndex((line) => line.trim() === delimiter);
    assert(end >= 0, `No ${delimiter} ends the here-document of: ${firstLine}`);
    lines.push(...rest.splice(0, end + 1));
  }
  return lines.join("\n");
}

/** Runs the blocks in one shell and one fresh folder, with the binary on PATH as `prony`. */
export async function assertBlocksHold(
  name: string,
  blocks: ConsoleBlock[],
  runShell = run,
): Promise<void> {
  using tools = new TemporaryFolder();
  using folder = new TemporaryFolder();
  Deno.symlinkSync(BINARY, tools.file("prony"));
  const script = [
    "exec 2>&1",
    "trap 'kill -KILL $(jobs -p) 2> /dev/null' EXIT",
    ...blocks.flatMap(({ commands }) => [
      `printf '\\n%s\\n' '${BLOCK_START}'`,
      ...commands.map((command) => `{ ${command}\n} || exit`),
    ]),
  ];
  const { status, stdout } = await runShell(["bash", tools.write("page.sh", script.join("\n"))], {
    cwd: folder.path,
    env: { ...PLAIN_MPIRUN, PATH: `${tools.path}:${Deno.env.get("PATH")}` },
    timeoutSeconds: 300,
  });
  const outputs = stdout.split(`\n${BLOCK_START}\n`).slice(1);
  const lastPlace = `${name}:${blocks[outputs.length - 1]?.line}`;
  assertEquals(status, 0, `${lastPlace}: a command failed after printing:\n${outputs.at(-1)}`);
  for (const [index, { line, expected }] of blocks.entries()) {
    const absent = firstAbsentLine(expected, outputs[index]!);
    assert(absent === undefined, `${name}:${line}: no line "${absent}" in:\n${outputs[index]}`);
  }
}

function firstAbsentLine(expected: readonly string[], output: string): string | undefined {
  const lines = output.split("\n").map((line) => line.trim());
  return expected.find((wanted) => {
    const pattern = new RegExp(`^${wanted.split("...").map(RegExp.escape).join(".*")}$`);
    const index = lines.findIndex((line) => pattern.test(line));
    lines.splice(0, index + 1);
    return index < 0;
  });
}
