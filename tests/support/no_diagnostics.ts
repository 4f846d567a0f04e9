/** What a command gets in place of the diagnostics, where it is run without them. */

import type { Diagnostics } from "../../lib/diagnostics/mod.ts";

const nothing = () => undefined;

export const NO_DIAGNOSTICS: Diagnostics = {
  wantsDebugger: false,
  debugLog: nothing,
  warn: console.error,
  claimOutput: (pattern) => pattern,
  onInterrupt: nothing,
  noteInputs: nothing,
  onStrayError: nothing,
  watch: () => ({
    attention: new Int32Array(1),
    pausing: undefined,
    answerSignals: () => Promise.resolve(),
    noteProgress: nothing,
    end: nothing,
  }),
};
