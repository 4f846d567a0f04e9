/** This user's native programs under `prony exec` on this host, as /proc shows them. */

import { resolve } from "@std/path";
import { statusOf, unlessItFails } from "../base/io/mod.ts";
import { sleep, SurroundingsError } from "../base/mod.ts";
import { identify, type Identity, readSystemFile } from "../diagnostics/mod.ts";
import { type Hold, holdOn } from "./holds.ts";

/** The other end of these is `lib/diagnostics/sampler/sampler.c`. */
const SAMPLER = { name: "prony-stacks\n", questions: "fd/3", answer: "fd/5" } as const;
const QUESTIONS = { stacks: "s", debugger: "d" } as const;
/** `DESCRIPTOR MILLISECONDS PATH`, which the program empties as it leaves the brake. */
const BRAKE_VARIABLE = "PRONY_INTERNAL_EXEC_BRAKE";

/** Threads that compute answer in turn, each once it has had the processor. */
const PATIENCE_MILLISECONDS = 20_000;
const NAP_MILLISECONDS = 10;

export interface LiveProgram extends Identity {
  readonly name: string;
  readonly state: "running" | "braked" | Hold;
  readonly brakeFile: string | undefined;
  /** The folder in /proc of the thread that answers for it. */
  readonly sampler: string;
  /** Its `PRONY_RUN_DIR`, or empty. */
  readonly runParent: string;
}

/** As with simulations, `PRONY_RUN_DIR` must agree. */
export function listPrograms(): LiveProgram[] {
  const ownParent = Deno.env.get("PRONY_RUN_DIR") ?? "";
  return numbersIn("/proc").flatMap((pid) => findProgram(pid) ?? [])
    .filter(({ runParent }) => runParent === ownParent);
}

export function findProgram(pid: number): LiveProgram | undefined {
  const folder = `/proc/${pid}`;
  if (!readSystemFile(`${folder}/status`).includes(`\nUid:\t${Deno.uid()}\t`)) return undefined;
  const sampler = numbersIn(`${folder}/task`).map((thread) => `${folder}/task/${thread}`)
    .find((thread) => readSystemFile(`${thread}/comm`) === SAMPLER.name);
  if (sampler === undefined) return undefined;
  // The process's own folder tells nothing once its main thread has left.
  const entries = readSystemFile(`${sampler}/environ`).split("\0");
  const variable = (name: string) =>
    entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  const brake = /^\d+ \d+ (.+)$/s.exec(variable(BRAKE_VARIABLE) ?? "")?.[1];
  return {
    ...identify(Deno.hostname(), pid, variable),
    name: readSystemFile(`${folder}/comm`).trimEnd(),
    state: holdOn(pid) ?? (brake ? "braked" : "running"),
    brakeFile: brake &&
      resolve(unlessItFails(() => Deno.readLinkSync(`${sampler}/cwd`)) ?? "/", brake),
    sampler,
    runParent: variable("PRONY_RUN_DIR") ?? "",
  };
}

/** Gives its stack file, which answers either question, or else why there is none. */
export async function askProgram(
  program: LiveProgram,
  question: keyof typeof QUESTIONS,
): Promise<{ text: string } | { fault: string }> {
  const answer = `${program.sampler}/${SAMPLER.answer}`, former = statusOf(answer)?.ino;
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  unlessItFails(() =>
    Deno.writeTextFileSync(`${program.sampler}/${SAMPLER.questions}`, QUESTIONS[question], {
      create: false,
    })
  );
  while (performance.now() < deadline) {
    const present = statusOf(answer)?.ino;
    if (present === undefined) return { fault: "it has ended" };
    const text = present === former ? undefined : readSystemFile(answer);
    if (text !== undefined) return { text };
    const hold = holdOn(program.pid);
    if (hold) return { fault: hold === "debugged" ? "a debugger holds it" : "it is suspended" };
    await sleep(NAP_MILLISECONDS);
  }
  return { fault: `it did not answer within ${PATIENCE_MILLISECONDS / 1000} s` };
}

/** Runs gdb on this terminal. */
export async function debugProgram(program: LiveProgram): Promise<void> {
  // At this level Yama lets a program choose who may attach.
  if (readSystemFile("/proc/sys/kernel/yama/ptrace_scope") === "1\n") {
    await askProgram(program, "debugger");
  }
  const gdb = unlessItFails(() =>
    new Deno.Command("gdb", { args: ["-q", "-p", `${program.pid}`] }).spawn()
  );
  const status = await gdb?.status;
  if (status?.success) return;
  const cause = status ? `gdb ended with status ${status.code}` : "Cannot run gdb: put it on PATH";
  throw new SurroundingsError(`${cause}. "prony stack ${program.pid}" needs no debugger`);
}

function numbersIn(folder: string): number[] {
  const entries = unlessItFails(() => [...Deno.readDirSync(folder)]) ?? [];
  return entries.map(({ name }) => Number(name)).filter(Number.isInteger);
}
