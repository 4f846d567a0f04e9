/** What a command line has to do with Batsim 5. Every run loads this, and only its own the rest. */

import { recordsBatsim5 } from "../protocol/playback.ts";
import { BUILT_IN_NAMES } from "../schedulers/load.ts";

/** What a command adds for a scheduler of Batsim 5. */
export interface Invocation {
  /** The words after the command's name, which the scheduler is told. */
  readonly words?: readonly string[];
  /** The flags of `prony exec` for the process that holds a scheduler's library. */
  readonly execFlags?: readonly string[];
  /** Whether stdout is for the result alone, so that what a library prints goes to stderr. */
  readonly reservesStdout?: boolean;
}

const OWN_FLAG = new RegExp(
  "^(-[lLSc]|--(edc-.*|config|gen-config|ee|external-events|energy-(host|link)|add-role|" +
    "trace-(machine-state|pstate-changes|probe-data)|batsim-.*|simgrid-git-commit))$",
);

/** Whether the words after `prony batch` are a command of Batsim 5. `locate` finds their files. */
export function isBatsim5Command(
  words: readonly string[],
  locate = (path: string) => path,
): boolean {
  return words.some((word, at) => {
    if (words[at - 1] === "--sched-cfg") return false;
    const [flag = "", ...attached] = word.split(/=(.*)/s, 2);
    const [value = "", second] = [...attached, ...words.slice(at + 1, at + 3)];
    // In version 4 these take one value, and no word stands alone.
    if (flag === "-s" || flag === "-r") return second !== undefined && !/^--?[a-z]/i.test(second);
    if (flag === "--scheduler") {
      return !BUILT_IN_NAMES.includes(value) && recordsBatsim5(locate(value));
    }
    return flag === "--batsim" ? value === "5" : OWN_FLAG.test(flag);
  });
}
