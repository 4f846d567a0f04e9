const REMINDER_MILLISECONDS = 10_000;
const NAP_MILLISECONDS = 25;
const LOOK_MILLISECONDS = 200;

export interface Brake {
  readonly path: string;
  readonly timeoutSeconds: number;
  say(line: string): void;
}

/** Returns once the brake file is gone. A signal wakes no timer, so the wait is made of naps. */
export async function holdAtBrake(brake: Brake, answerSignals: () => Promise<void>): Promise<void> {
  const { path, timeoutSeconds, say } = brake;
  if (!exists(path)) return say(`the brake file "${path}" is absent, so the run does not pause.`);
  const deadline = performance.now() + 1000 * timeoutSeconds;
  let nextReminder = 0;
  let nextLook = 0;
  for (let now = performance.now();; now = performance.now()) {
    if (now >= nextReminder) {
      say(`remove the file: "${path}" to continue`);
      nextReminder = now + REMINDER_MILLISECONDS;
    }
    await answerSignals();
    if (now >= deadline) {
      say(`the brake timed out after ${timeoutSeconds} s.`);
      break;
    }
    if (now >= nextLook) {
      if (!exists(path)) break;
      // The jitter keeps a thousand ranks from asking the file server at once.
      nextLook = now + LOOK_MILLISECONDS * (0.5 + Math.random());
    }
    await new Promise((resolve) => setTimeout(resolve, NAP_MILLISECONDS));
  }
  say("continuing.");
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
