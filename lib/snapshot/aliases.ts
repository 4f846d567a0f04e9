/** The names that a snapshot has in the place of the site's own. No table of them is kept. */

import { expandHostList } from "../base/mod.ts";
import { itemsOf } from "../batch/mod.ts";

/** Names that users or their managers choose, which are always replaced. */
type Personal = "user" | "account" | "job" | "reservation";
/** Names of the machine's parts, which are replaced only if they hold a user's or an account's. */
type Shared = "partition" | "qos" | "node" | "switch" | "feature";

/** An account may be called by one of these without making a partition its own. */
const COMMON_WORD =
  /^(root|main|default|normal|general|standard|common|public|batch|compute|debug|test|short|long|high|low|[cg]pus?|nodes?|mem|hpc|slurm|users?)$/i;

export class Aliases {
  readonly #byKind = new Map<string, Map<string, string>>();
  /** The names of users and accounts, in lower case. */
  readonly #people = new Set<string>();
  readonly #verdicts = new Map<string, boolean>();

  constructor(private readonly keepsNames: boolean) {}

  /** Call it for every user and account before any `shared`. */
  learn(name: string | undefined): void {
    if (name && name.length > 1 && !COMMON_WORD.test(name)) this.#people.add(name.toLowerCase());
  }

  /** Numbers follow the order of the calls. */
  personal(kind: Personal, name = ""): string {
    if (this.keepsNames) return name.replace(/[|"\p{Cc}]/gu, "_");
    const isRoot = name === "root" && (kind === "user" || kind === "account");
    return name === "" || isRoot ? name : this.#aliasOf(kind, name);
  }

  /** Each name of a list with commas. */
  shared(kind: Shared, list = ""): string {
    const alias = (name: string) =>
      this.#holdsPerson(name)
        ? this.#aliasOf(kind, kind === "qos" ? name.toLowerCase() : name)
        : name;
    return itemsOf(list).map(alias).join();
  }

  /** A list such as `n[1-4]`, which stays short unless one of its names is replaced. */
  hostList(kind: "node" | "switch", list = ""): string {
    const names = expandHostList(list);
    return names.some((name) => this.#holdsPerson(name)) ? this.shared(kind, names.join()) : list;
  }

  /** An expression such as `ib&(rome|milan)`. */
  features(expression = ""): string {
    return expression.replace(/\s/g, "").replace(
      /[^&|,()[\]*]+/g,
      (name) => this.shared("feature", name),
    );
  }

  /** The aliases of the parts of the machine, which the operator needs for `--set` and the like. */
  renamed(): [name: string, alias: string][] {
    return ["partition", "qos"].flatMap((kind) => [...this.#byKind.get(kind) ?? []]);
  }

  #aliasOf(kind: string, name: string): string {
    const aliases = this.#byKind.getOrInsertComputed(kind, () => new Map());
    // No part of the machine that keeps its name is likely to be called so.
    const stem = ["user", "account", "job", "reservation"].includes(kind)
      ? kind
      : `private-${kind}`;
    return aliases.getOrInsertComputed(name, () => `${stem}${aliases.size + 1}`);
  }

  /** A short name counts only as a word of its own, since it lies in many a word by chance. */
  #holdsPerson(name: string): boolean {
    return !this.keepsNames && this.#verdicts.getOrInsertComputed(name, () => {
      const text = name.toLowerCase(), words = text.split(/[^a-z\d]+/);
      for (let start = 0; start < text.length; start++) {
        for (let end = start + 4; end <= text.length; end++) words.push(text.slice(start, end));
      }
      return words.some((word) => this.#people.has(word));
    });
  }
}

/** The name of a licence may be that of its owner or of its server. */
export function withoutLicences(tres = ""): string {
  return itemsOf(tres).filter((item) => !/^(license|bb)\//i.test(item)).join();
}
