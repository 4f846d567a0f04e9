/** `prony attach` */

import { InputError } from "../../base/mod.ts";
import { debug, debugProgram, findProgram, findRun } from "../../inspect/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { pidOperand } from "../../base/flags/mod.ts";

export const command: Command = {
  usage: "[--address] PID",
  description: "Debugs a run of yours on this host that has a brake or --debugger. Commands come " +
    "from the terminal or from a pipe: break FILE.ts:LINE, continue, step, next, backtrace, print " +
    'EXPRESSION, now, jobs, ranks, flows, links, events, event, release, and more that "help" ' +
    "lists. Leaving lets the run go on as it was. On a program under prony exec, it starts gdb.",
  example: "printf 'break mine.ts:12\\ncontinue\\nbacktrace\\n' | prony attach 5120",
  simulates: false,
  options: [{ name: "address", help: "only print how to attach Chrome or VS Code" }],
  async run(args, diagnostics) {
    const pid = pidOperand(args), program = findProgram(pid);
    if (program) {
      if (args.has("address")) throw new InputError(`${pid} is a native program: remove --address`);
      // Ctrl-C is meant for gdb, which gets it too.
      diagnostics.onInterrupt(() => {});
      return await debugProgram(program);
    }
    const address = readAddress(pid);
    const say = (line: string) => writeStdout(`${line}\n`);
    remoteInstructions(address).forEach(say);
    if (args.has("address")) return;
    say(`Attaching to ${pid}. "help" lists the commands.`);
    const onInterrupt = (handler: () => void) => diagnostics.onInterrupt(handler);
    const failureCount = await debug(address, { say, onInterrupt });
    if (failureCount > 0 && !Deno.stdin.isTerminal()) {
      throw new InputError(`${failureCount} of the commands failed`);
    }
  },
};

function readAddress(pid: number): string {
  const address = findRun(pid).inspector;
  if (address !== "") return address;
  throw new InputError(
    `Run ${pid} has no inspector, which opens only at the start. Start it again with --debugger ` +
      `or a brake such as --brake-at SECONDS, and without --no-debugger. ` +
      `"prony stack ${pid}" shows where it is now`,
  );
}

function remoteInstructions(address: string): string[] {
  const { host, port, pathname } = new URL(address);
  return [
    `From another machine: ssh -L ${port}:${host} ${Deno.hostname()}`,
    `  Chrome:  devtools://devtools/bundled/js_app.html?v8only=true&ws=${host}${pathname}`,
    `  VS Code: "websocketAddress": "${address}"`,
  ];
}
