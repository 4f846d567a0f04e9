/** The debugger's commands, by name. */

import { InputError, suggestion, table } from "../../base/mod.ts";
import type { Session } from "./session.ts";

type Lines = readonly string[];

interface DebuggerCommand {
  /** The first is shown in the help with `operand`. */
  readonly names: readonly string[];
  readonly operand?: string;
  readonly help: string;
  run(session: Session, text: string): Lines | Promise<Lines>;
}

export const QUIT_NAMES: readonly string[] = ["quit", "q", "detach", "exit"];

const COMMANDS: readonly DebuggerCommand[] = [
  {
    names: ["break", "b"],
    operand: "FILE:LINE [if TEST]",
    help: "stop at that line, of your code or of prony's",
    run: (session, text) => session.addBreakpoint(text),
  },
  {
    names: ["breaks"],
    help: "list the breakpoints",
    run: ({ target }) => target.breakpoints.count > 0 ? target.breakpoints.list() : ["None."],
  },
  {
    names: ["delete", "d"],
    operand: "[N]",
    help: "delete breakpoint N, or all",
    run: ({ target }, text) => target.breakpoints.delete(readNumber(text)).then(() => []),
  },
  {
    names: ["catch"],
    help: "from now on, stop wherever an error is thrown",
    run: ({ target }) =>
      target.connection.call("Debugger.setPauseOnExceptions", { state: "all" }).then(() => []),
  },
  {
    names: ["continue", "c"],
    help: "go on, even past the brake; Ctrl-C stops the run again",
    run: (session) => session.target.continue().then(() => session.describeStop()),
  },
  {
    names: ["release"],
    help: "remove the brake file, for every run that it holds",
    run: (session) => session.release(),
  },
  {
    names: ["event", "e"],
    operand: "[N]",
    help: "run one event, or N, and stop before the next",
    run: (session, text) =>
      session.target.runEvents(readNumber(text, 1) ?? 1).then(() => session.describeStop()),
  },
  {
    names: ["step", "s"],
    help: "run one line, into calls",
    run: (session) => session.step("Into"),
  },
  {
    names: ["next", "n"],
    help: "run one line, over calls",
    run: (session) => session.step("Over"),
  },
  {
    names: ["finish"],
    help: "run to the function's return",
    run: (session) => session.step("Out"),
  },
  {
    names: ["backtrace", "bt", "where"],
    help: "list the frames",
    run: (session) => session.backtrace(),
  },
  {
    names: ["frame", "f"],
    operand: "[N]",
    help: "select frame N",
    run: (session, text) => session.selectFrame((current) => readNumber(text) ?? current),
  },
  {
    names: ["up"],
    help: "select the caller",
    run: (session) => session.selectFrame((at) => at + 1),
  },
  {
    names: ["down"],
    help: "select the callee",
    run: (session) => session.selectFrame((at) => at - 1),
  },
  {
    names: ["list", "l"],
    operand: "[FILE:LINE]",
    help: "show the source, here or there",
    run: (session, text) => session.list(text),
  },
  {
    names: ["print", "p"],
    operand: "EXPRESSION",
    help: "evaluate JavaScript in the selected frame",
    run: (session, text) => session.print(text),
  },
  { names: ["locals"], help: "print the frame's variables", run: (session) => session.locals() },
  { names: ["now"], help: "the simulated time", run: (session) => session.view("now", "") },
  view("jobs", "the running and the waiting jobs"),
  view("ranks", "what each MPI rank is doing"),
  view("actors", "what each actor of a program is doing"),
  view("mailboxes", "the sends and receives that wait for a partner"),
  view("flows", "the traffic under way, the fastest first"),
  view("links", "the links in use, the busiest first"),
  view("events", "the next events"),
  { names: ["kill"], help: "end the run, by SIGTERM", run: ({ target }) => target.kill() },
  { names: ["help", "h", "?"], help: "show this list", run: helpLines },
];

function view(name: string, help: string): DebuggerCommand {
  const run = (session: Session, text: string) => session.view(name, text);
  return { names: [name], operand: "[N|all|TEXT]", help, run };
}

/** Throws an `InputError` for a line that is no command. */
export function parseCommand(line: string): (session: Session) => Lines | Promise<Lines> {
  const [, name = "", text = ""] = /^(\S+)\s*(.*)$/.exec(line) ?? [];
  const command = COMMANDS.find(({ names }) => names.includes(name));
  if (!command) {
    const hint = suggestion(name, [...COMMANDS.map(({ names }) => names[0]!), "quit"]) || ".";
    throw new InputError(`Unknown command "${name}"${hint} "help" lists the commands.`);
  }
  if (text !== "" && !command.operand && command.run !== helpLines) {
    throw new InputError(`"${name}" takes nothing after it: "help" lists the commands`);
  }
  return (session) => command.run(session, text);
}

function helpLines(): string[] {
  const rows = COMMANDS.map(({ names: [name, ...others], operand, help }) => [
    operand ? `${name} ${operand}` : name!,
    others.length > 0 ? `${help} (${others.join(", ")})` : help,
  ]);
  rows.push(["quit", "leave, and let the run go on as it was (q, Ctrl-D)"]);
  return table(rows).trimEnd().split("\n");
}

function readNumber(text: string, minimum = 0): number | undefined {
  if (text === "") return undefined;
  if (/^\d+$/.test(text) && Number(text) >= minimum) return Number(text);
  throw new InputError(`Expected a whole number of at least ${minimum}, not "${text}"`);
}
