import { formatFixed, formatPlace } from "../../base/mod.ts";
import { ACTION_NAMES } from "../action.ts";
import { describeSend } from "../checks/checks.ts";
import type { Inspector } from "./inspector.ts";
import type { ApplicationSetup } from "./setup.ts";
import type { Watcher } from "./watchers.ts";

/** Writes the debug lines of the category `mpi`, if they are wanted. */
export function debugWatcher(
  setup: ApplicationSetup,
  inspector: () => Inspector,
): Watcher | undefined {
  const debug = setup.debugLog("mpi");
  if (debug === undefined) return undefined;
  const write = (text: string) => debug(`${formatFixed(setup.machine.kernel.now, 9)} ${text}`);
  const placeOf = (rank: number, line: number) => formatPlace(setup.source.placeOf(rank, line));
  return {
    onEnter(rank, kind, line) {
      write(`rank ${rank} enters ${ACTION_NAMES[kind]} at ${placeOf(rank, line)}`);
    },
    onMatch(send, receive, receiver) {
      const { line } = inspector().request(receive);
      write(`${describeSend(inspector().request(send))} matches ${placeOf(receiver, line)}`);
    },
  };
}
