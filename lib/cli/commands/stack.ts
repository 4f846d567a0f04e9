/** `prony stack` */

import { SurroundingsError } from "../../base/mod.ts";
import { formatNumber } from "../../diagnostics/mod.ts";
import { type LiveRun, sampleStack } from "../../inspect/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { pidOperand, wholeNumber } from "../../base/flags/mod.ts";

const DEFAULT_EVENTS = 10;

export const command: Command = {
  usage: "[--events N] PID",
  description: "Prints the stack, the state and the last events of one of your runs on this " +
    "host, even one that is stuck in an endless loop. The run goes on, and prints nothing itself.",
  example: "prony stack 5120",
  simulates: false,
  options: [
    {
      name: "events",
      value: "N",
      help: `how many of the last events (default: ${DEFAULT_EVENTS})`,
    },
  ],
  async run(args) {
    const eventCount = wholeNumber(args, "events", 0) ?? DEFAULT_EVENTS;
    const { run, frames } = await sampleStack(pidOperand(args));
    const events = run.lastEvents(eventCount).map((line) => `  ${line}\n`).join("");
    writeStdout(
      (frames === undefined ? "" : `${run.facts.get("label")} stack:\n${frames}`) +
        `state: ${describeState(run)}\n${events && `last events:\n${events}`}`,
    );
    if (frames !== undefined) return;
    throw new SurroundingsError(
      `Run ${run.pid} gave no stack: it is suspended, waits for a disk, or lacks the signal library`,
    );
  },
};

function describeState(
  { state, brakeFile, simulatedSeconds, eventNumber, progress }: LiveRun,
): string {
  return `${state}${brakeFile === undefined ? "" : ` by "${brakeFile}"`}, ` +
    `at ${formatNumber(simulatedSeconds)} s of simulated time, event ${eventNumber}` +
    (progress === undefined ? "" : `, ${Math.floor(100 * progress)}% done`);
}
