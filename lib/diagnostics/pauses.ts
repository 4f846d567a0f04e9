/** The brake and the inspector of a run that has asked for either. */

import { Brake } from "./brake.ts";
import type { Pausing } from "./diagnostics.ts";
import { expandPattern, type Identity } from "./identity.ts";
import type { Settings } from "./settings.ts";

export class Pauses {
  readonly #settings: Settings;
  readonly #say: (line: string) => void;
  readonly #brake: Brake | undefined;

  constructor(settings: Settings, identity: Identity, write: (text: string) => void) {
    const { host, pid } = identity;
    const say = this.#say = (line) => write(`${host}:${pid} ${line}\n`);
    this.#settings = settings;
    this.#brake = settings.brakeFile === undefined ? undefined : new Brake({
      path: expandPattern(settings.brakeFile, identity),
      timeoutSeconds: settings.brakeTimeoutSeconds,
      hint: undefined,
      say,
    });
  }

  pausing(answerSignals: () => Promise<void>): Pausing {
    const brake = this.#brake, { brakeDate, brakeEvent } = this.#settings;
    return {
      brake,
      brakesAtStart: brake !== undefined && brakeDate === Infinity && brakeEvent === Infinity,
      brakeDate,
      brakeEvent,
      hold: async (where) => {
        if (where !== undefined) brake?.engage();
        await brake?.hold(answerSignals, where);
      },
      say: this.#say,
      offer: (debuggee) => Object.assign(globalThis, { prony: debuggee }),
    };
  }

  end(): void {
    this.#brake?.tidy();
  }
}
