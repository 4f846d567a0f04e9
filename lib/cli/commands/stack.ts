/** `prony stack` */

import { type Arguments, pidOperand, wholeNumber } from "../../base/flags/mod.ts";
import { inertText, InputError, SurroundingsError } from "../../base/mod.ts";
import { formatNumber } from "../../diagnostics/mod.ts";
import {
  encodeShare,
  findProgram,
  findRun,
  formatThreads,
  formatTree,
  type LiveProgram,
  type LiveRun,
  mergeStacks,
  type ProcessStacks,
  sampleHost,
  sampleJob,
  sampleProcesses,
  sampleStack,
} from "../../inspect/mod.ts";
import { writeStackPage } from "../../report/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

const DEFAULT_EVENTS = 10;

export const command: Command = {
  usage: "[--json] [--html FILE] [--events N] PID | --all | --job ID",
  description: "Shows where your runs are, even in a deadlock or an endless loop: a simulation's " +
    "stack, state and last events, or every thread of a program under prony exec. The stacks of " +
    "several are merged into one tree, the odd ranks first. The runs go on, and print nothing.",
  example: "prony stack --job 8841",
  simulates: false,
  options: [
    { name: "all", help: "merge the stacks of all your runs on this host" },
    { name: "job", value: "ID", help: "merge those on every node of a Slurm job, through srun" },
    { name: "json", help: "print the tree as JSON" },
    { name: "html", value: "FILE", help: "also draw the tree in a page" },
    {
      name: "events",
      value: "N",
      help: `how many of a simulation's last events (default: ${DEFAULT_EVENTS})`,
    },
    { name: "share-of", value: "ID", help: "what --job runs on each node" },
  ],
  async run(args) {
    const eventCount = wholeNumber(args, "events", 0) ?? DEFAULT_EVENTS;
    const scopes = ["all", "job", "share-of"].filter(args.has, args);
    if (scopes.length + Math.min(args.operands.length, 1) !== 1) {
      throw new InputError(
        `${scopes.length ? "Give only one of" : "Missing"} PID, --all or --job ID`,
      );
    }
    if (args.has("share-of")) {
      return writeStdout(encodeShare(await sampleHost(args.value("share-of"))));
    }
    if (args.has("all")) return printTree(args, await sampleHost(), `on ${Deno.hostname()}`);
    if (args.has("job")) return await printJob(args, args.value("job")!);
    const pid = pidOperand(args), program = findProgram(pid);
    if (program) return await printProgram(args, program);
    if (wantsTree(args)) return printTree(args, await sampleProcesses([], [findRun(pid)]));
    await printSimulation(pid, eventCount);
  },
};

function wantsTree(args: Arguments): boolean {
  return args.has("json") || args.has("html");
}

/** `where` is where they were sought, and `fault` why some are missing. */
function printTree(
  args: Arguments,
  processes: ProcessStacks[],
  where = "here",
  fault?: string,
): void {
  if (processes.length === 0) {
    throw new InputError(
      `You have no run ${where}. A native program must be started by "prony exec -- PROGRAM"`,
    );
  }
  const tree = mergeStacks(processes);
  writeStdout(args.has("json") ? inertText(`${JSON.stringify(tree)}\n`) : formatTree(tree));
  if (args.has("html")) writeStackPage(tree, args.value("html")!, fault);
}

async function printJob(args: Arguments, id: string): Promise<void> {
  const { processes, fault } = await sampleJob(id);
  if (processes.length > 0 || fault === undefined) {
    printTree(args, processes, `in job ${id}`, fault);
  }
  if (fault !== undefined) throw new SurroundingsError(fault);
}

async function printProgram(args: Arguments, program: LiveProgram): Promise<void> {
  const stacks = (await sampleProcesses([program]))[0]!;
  if (stacks.fault) {
    throw new SurroundingsError(`Process ${stacks.pid} gave no stack: ${stacks.fault}`);
  }
  if (wantsTree(args)) printTree(args, [stacks]);
  else writeStdout(formatThreads(stacks));
}

async function printSimulation(pid: number, eventCount: number): Promise<void> {
  const { run, frames } = await sampleStack(pid);
  const events = run.lastEvents(eventCount).map((line) => `  ${line}\n`).join("");
  writeStdout(
    (frames === undefined ? "" : `${run.facts.get("label")} stack:\n${frames}`) +
      `state: ${describeState(run)}\n${events && `last events:\n${events}`}`,
  );
  if (frames !== undefined) return;
  throw new SurroundingsError(
    `Run ${run.pid} gave no stack: it is suspended, waits for a disk, or lacks the signal library`,
  );
}

function describeState(
  { state, brakeFile, simulatedSeconds, eventNumber, progress }: LiveRun,
): string {
  return `${state}${brakeFile === undefined ? "" : ` by "${brakeFile}"`}, ` +
    `at ${formatNumber(simulatedSeconds)} s of simulated time, event ${eventNumber}` +
    (progress === undefined ? "" : `, ${Math.floor(100 * progress)}% done`);
}
