/** The brake and the inspector of a run that has asked for either. */

import { Brake } from "./brake.ts";
import type { Pausing } from "../diagnostics.ts";
import { expandPattern, type Identity } from "../identity.ts";
import { Inspector } from "./inspector.ts";
import type { DiagnosticsSettings } from "../settings.ts";

export class Pauses {
  readonly #settings: DiagnosticsSettings;
  readonly #say: (line: string) => void;
  readonly #brake: Brake | undefined;
  readonly #inspector: Inspector | undefined;

  constructor(settings: DiagnosticsSettings, identity: Identity, write: (text: string) => void) {
    const { host, pid, rank } = identity;
    const name = `${rank === undefined ? "" : `rank ${rank} on `}${host}:${pid}`;
    const say = this.#say = (line) => write(`${name} ${line}\n`);
    this.#settings = settings;
    const inspector = this.#inspector = settings.wantsDebugger ? new Inspector() : undefined;
    if (inspector?.fault) say(`no debugger can attach: ${inspector.fault}.`);
    const isOpen = inspector !== undefined && inspector.fault === undefined;
    this.#brake = settings.brakeFile === undefined ? undefined : new Brake({
      path: expandPattern(settings.brakeFile, identity),
      timeoutSeconds: settings.brakeTimeoutSeconds,
      hint: isOpen ? `to debug it, run on ${host}: prony attach ${pid}` : undefined,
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
      hold: async (where) => await brake?.hold(answerSignals, where),
      say: this.#say,
      offer: (debuggee) => Object.assign(globalThis, { prony: debuggee }),
    };
  }

  end(): void {
    this.#brake?.tidy();
    this.#inspector?.close();
  }
}
