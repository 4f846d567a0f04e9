/** V8's inspector, which the launcher has opened on loopback without telling its address. */

import { reasonOf } from "../../base/mod.ts";
import { ADDRESS_SUFFIX, ownRunFile } from "../run_folder.ts";
import { writeText } from "../writing.ts";

/** Whoever knows the address can run code as this user, so it goes in one private file. */
export class Inspector {
  /** Why no debugger can attach, if none can. */
  readonly fault: string | undefined;
  readonly #module = process.getBuiltinModule("node:inspector");
  readonly #addressFile = ownRunFile(ADDRESS_SUFFIX);

  constructor() {
    this.fault = this.#publish();
  }

  /** Drops any debugger, which the runtime would otherwise wait for before it exits. */
  close(): void {
    if (this.fault === undefined) {
      try {
        Deno.removeSync(this.#addressFile!);
      } catch {
        // A cleaner of temporary files came first.
      }
    }
    this.#module.close();
  }

  #publish(): string | undefined {
    const address = this.#module.url(), path = this.#addressFile;
    if (!address) return "the runtime was started without its inspector";
    if (!path) return "there is no private folder for its address, name one in PRONY_RUN_DIR";
    try {
      const file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
      try {
        writeText(file, `${address}\n`);
      } finally {
        file.close();
      }
    } catch (error) {
      return `cannot write "${path}": ${reasonOf(error)}`;
    }
  }
}
