/** Reads a debugger's commands, from a person or from a pipe, until either side is done. */

import { createInterface } from "node:readline";
import { InputError } from "../../base/mod.ts";
import { writeStderr } from "../../diagnostics/mod.ts";
import { parseCommand, QUIT_NAMES } from "./commands.ts";
import { Connection, RunEnded } from "./connection.ts";
import { Session } from "./session.ts";
import { Target } from "./target.ts";

const PROMPT = "(prony) ";
/** The way out when a run does not answer. */
const INTERRUPTS_TO_LEAVE = 4;
const SLOW_ANSWER_MILLISECONDS = 5000;

export interface Surroundings {
  say(line: string): void;
  /** Makes SIGINT call `handler`, and no longer end the process. */
  onInterrupt(handler: () => void): void;
}

/** Returns how many commands failed. */
export async function debug(address: string, surroundings: Surroundings): Promise<number> {
  const { say } = surroundings;
  const slowAnswer = setTimeout(
    () => writeStderr("The run does not answer yet: it may be suspended, or blocked on a pipe.\n"),
    SLOW_ANSWER_MILLISECONDS,
  );
  const connection = await Connection.open(address);
  const terminal = new Terminal(new Session(new Target(connection, say)), say);
  try {
    await connection.call("Debugger.enable");
    clearTimeout(slowAnswer);
    await terminal.converse(surroundings);
  } catch (error) {
    if (!(error instanceof RunEnded)) throw error;
    say("The run has ended.");
  } finally {
    connection.close();
  }
  return terminal.failureCount;
}

class Terminal {
  failureCount = 0;

  constructor(private readonly session: Session, private readonly say: (line: string) => void) {}

  async converse({ onInterrupt }: Surroundings): Promise<void> {
    const { target } = this.session, isTyped = Deno.stdin.isTerminal();
    await target.halt();
    (await this.session.describeStop()).forEach(this.say);
    const output = isTyped ? process.stdout : undefined;
    const reader = createInterface({ input: process.stdin, output, prompt: PROMPT });
    const lines = reader[Symbol.asyncIterator]();
    const ended = target.connection.closed.then(() => undefined);
    const giveUp = Promise.withResolvers<boolean>();
    let interruptCount = 0;
    const interrupt = () => {
      target.isInterrupted = true;
      if (++interruptCount === INTERRUPTS_TO_LEAVE) giveUp.resolve(true);
    };
    onInterrupt(interrupt);
    reader.on("SIGINT", () => {
      interrupt();
      reader.write(null, { ctrl: true, name: "u" });
    });
    let isOpen = true;
    reader.on("close", () => isOpen = false);
    try {
      for (;;) {
        if (isTyped && isOpen) reader.prompt();
        interruptCount = -Infinity;
        const next = await Promise.race([lines.next(), ended]);
        interruptCount = 0;
        target.isInterrupted = false;
        if (next === undefined) throw new RunEnded();
        if (next.done) return;
        const line = next.value.trim();
        if (QUIT_NAMES.includes(line)) return;
        if (line === "" || line.startsWith("#")) continue;
        if (!isTyped) this.say(PROMPT + line);
        if (await Promise.race([this.#obey(line), giveUp.promise])) return;
      }
    } finally {
      reader.close();
    }
  }

  async #obey(line: string): Promise<void> {
    const { session, say } = this;
    try {
      const command = parseCommand(line);
      // Someone may have removed the brake file meanwhile.
      await session.target.halt();
      if (session.hasMoved) (await session.describeStop()).forEach(say);
      (await command(session)).forEach(say);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      writeStderr(`${error.message}\n`);
      this.failureCount++;
    }
  }
}
