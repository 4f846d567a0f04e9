import { reasonOf, sleep } from "../../base/mod.ts";
import { ownRunFile } from "../run_folder.ts";
import { createIfAbsent } from "../writing.ts";

const REMINDER_MILLISECONDS = 10_000;
const NAP_MILLISECONDS = 25;
const LOOK_MILLISECONDS = 200;

interface BrakeSetup {
  readonly path: string;
  readonly timeoutSeconds: number;
  /** How to attach a debugger, if one can be. */
  readonly hint: string | undefined;
  say(line: string): void;
}

/** A file that holds the run for as long as it exists. */
export class Brake {
  path: string;
  #isOwnFile = false;
  #isPassed = false;

  constructor(private readonly setup: BrakeSetup) {
    this.path = setup.path;
  }

  /** Creates the file. A pause may have taken hours to reach, so another file will do for it. */
  engage(): void {
    const fault = this.#create();
    if (fault === undefined) return;
    this.setup.say(`cannot create the brake file "${this.path}": ${fault}.`);
    this.path = ownRunFile(".brake") ?? this.path;
    this.#create();
  }

  /** Returns once the file is gone. A signal wakes no timer, so the wait is made of naps. */
  async hold(answerSignals: () => Promise<void>, where?: string): Promise<void> {
    const { path } = this, { timeoutSeconds, hint, say } = this.setup;
    if (!exists(path)) return say(`the brake file "${path}" is absent, so the run does not pause.`);
    const reminder = `remove the file: "${path}" to continue`;
    for (const line of [reminder, where && `braked ${where}.`, hint]) if (line) say(line);
    const deadline = performance.now() + 1000 * timeoutSeconds;
    let nextReminder = performance.now() + REMINDER_MILLISECONDS;
    let nextLook = 0;
    this.#isPassed = false;
    for (let now = performance.now(); !this.#isPassed; now = performance.now()) {
      if (now >= nextReminder) {
        say(reminder);
        nextReminder = now + REMINDER_MILLISECONDS;
      }
      await answerSignals();
      if (now >= deadline) {
        say(`the brake timed out after ${timeoutSeconds} s.`);
        break;
      }
      if (now >= nextLook) {
        if (!exists(path)) {
          this.#isOwnFile = false;
          break;
        }
        // The jitter keeps a thousand ranks from asking the file server at once.
        nextLook = now + LOOK_MILLISECONDS * (0.5 + Math.random());
      }
      await sleep(NAP_MILLISECONDS);
    }
    say("continuing.");
  }

  /** Lets this run go on. The file stays, and holds any other. */
  pass(): void {
    this.#isPassed = true;
  }

  /** Removes the file, which lets every run go on that it holds. */
  release(): void {
    this.#isOwnFile = false;
    if (exists(this.path)) Deno.removeSync(this.path);
    this.pass();
  }

  /** Leaves no file of the run's own making behind. */
  tidy(): void {
    try {
      if (this.#isOwnFile) this.release();
    } catch {
      // An empty file that stays is no reason to fail a run.
    }
  }

  /** Gives the fault, if any. A file that another run of the job has made serves as well. */
  #create(): string | undefined {
    try {
      const file = createIfAbsent(this.path);
      this.#isOwnFile ||= file !== undefined;
      file?.close();
      return Deno.lstatSync(this.path).isSymlink ? "it is a link" : undefined;
    } catch (error) {
      // It has been removed already, which is a release.
      if (this.#isOwnFile && error instanceof Deno.errors.NotFound) return undefined;
      return reasonOf(error);
    }
  }
}

/** NFS answers `stat` from its cache, but asks the server at each `open`. */
function exists(path: string): boolean {
  const { closeSync, constants, existsSync, openSync } = process.getBuiltinModule("node:fs");
  try {
    closeSync(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch (error) {
    // A file that may not be read is still there. One with a stale NFS handle is not.
    return !/ENOENT|ESTALE|Stale/.test(`${error}`) && existsSync(path);
  }
}
