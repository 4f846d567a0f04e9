/** Lets several parties watch one application. */

import type { ApplicationWatcher } from "../../core/mod.ts";

/** Whoever wants to hear of some of what an application does. It changes nothing. */
export type Watcher = Partial<ApplicationWatcher>;

type Hook = (...values: unknown[]) => void;

const HOOKS: readonly (keyof ApplicationWatcher)[] = [
  "onEnter",
  "onWake",
  "onResume",
  "onStretchStart",
  "onStretchEnd",
  "onOpen",
  "onLocalExchange",
  "onPost",
  "onMatch",
  "onTransferStart",
  "onTransferEnd",
  "onComplete",
  "onReceived",
  "onFinish",
];

/** One watcher that tells each of these, in their order. */
export function combineWatchers(watchers: readonly Watcher[]): ApplicationWatcher {
  const combined = {} as Record<keyof ApplicationWatcher, Hook>;
  for (const name of HOOKS) {
    const hooks = watchers.flatMap((one) => (one[name] as Hook | undefined)?.bind(one) ?? []);
    combined[name] = hooks.length === 1 ? hooks[0]! : (first, second, third) => {
      for (const hook of hooks) hook(first, second, third);
    };
  }
  return combined;
}
