/** Which of a host's power states compute, and which are for sleep. */

import { InputError } from "../base/mod.ts";
import type { HostKind } from "../platform/mod.ts";

/** The states that a host passes through, for one flop each, round a state of sleep. */
interface Transitions {
  readonly goingDown: number;
  readonly comingUp: number;
}

/** A state that is in neither is a transition. */
export interface PowerStates {
  readonly computing: readonly number[];
  readonly sleeps: ReadonlyMap<number, Transitions>;
}

export function readPowerStates(kind: HostKind): PowerStates {
  const { properties, speeds, initialPstate, place } = kind;
  const text = properties.get("sleep_pstates") ?? "";
  const fault = (causeAndFix: string) =>
    new InputError(`Cannot use sleep_pstates "${text}": ${causeAndFix}`, place);
  const sleeps = new Map<number, Transitions>(), transitions = new Set<number>();
  for (const triple of text.split(",").filter((entry) => entry.trim() !== "")) {
    if (!/^\s*\d+\s*(:\s*\d+\s*){2}$/.test(triple)) {
      throw fault('write "SLEEP:GOING_DOWN:COMING_UP", such as "1:2:3"');
    }
    const [sleep, goingDown, comingUp] = triple.split(":").map(Number) as [number, number, number];
    const highest = Math.max(sleep, goingDown, comingUp);
    if (highest >= speeds.length) {
      throw fault(`state ${highest} has no speed, use states from 0 to ${speeds.length - 1}`);
    }
    transitions.add(goingDown).add(comingUp);
    if (sleeps.has(sleep)) throw fault(`state ${sleep} is given twice, remove one`);
    sleeps.set(sleep, { goingDown, comingUp });
  }
  for (const pstate of transitions) {
    if (sleeps.has(pstate)) throw fault(`state ${pstate} is a sleep and a transition, add a state`);
    if (pstate === initialPstate) {
      throw fault(`the host starts in transition ${pstate}, set pstate`);
    }
    if (speeds[pstate] === 0) {
      throw fault(`transition ${pstate} would never end, give it a speed of 1 / its seconds`);
    }
  }
  const computing = [...speeds.keys()].filter((each) =>
    !sleeps.has(each) && !transitions.has(each)
  );
  return { computing, sleeps };
}
