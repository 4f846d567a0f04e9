/** The names that a snapshot has in the place of the site's own. No table of them is kept. */

import { expandHostList } from "../base/mod.ts";
import { itemsOf } from "../batch/mod.ts";
import { isCommonWord } from "./common_words.ts";

/** Names that users or their managers choose, which are always replaced. */
type Personal = "user" | "account" | "job" | "reservation" | "licence";
/** Names of the machine's parts, which are kept only if they are made of common words. */
type Shared = "partition" | "qos" | "node" | "switch" | "feature";

export class Aliases {
  readonly #byKind = new Map<string, Map<string, string>>();
  /** The names of users and accounts, in lower case. */
  readonly #people = new Set<string>();
  readonly #verdicts = new Map<string, boolean>();

  constructor(private readonly keepsNames: boolean) {}

  /** Call it for every user and account before any `shared`. */
  learn(name: string | undefined): void {
    if (name && name.length > 1 && !(name.length > 2 && isCommonWord(name))) {
      this.#people.add(name.toLowerCase());
    }
  }

  /** Numbers follow the order of the calls. */
  personal(kind: Personal, name = ""): string {
    if (this.keepsNames) return name.replace(/[|"\p{Cc}]/gu, "_");
    const isRoot = name === "root" && (kind === "user" || kind === "account");
    return name === "" || isRoot ? name : this.#aliasOf(kind, name);
  }

  /** Each name of a list with commas. */
  shared(kind: Shared, list = ""): string {
    const alias = (name: string) => {
      const masked = this.#masked(name);
      // Nodes and switches keep their numbers, so that their lists stay short.
      const isNumbered = kind === "node" || kind === "switch";
      if (!this.#holdsPerson(name) && (isNumbered || masked === name)) return masked;
      return this.#aliasOf(kind, kind === "qos" ? name.toLowerCase() : name);
    };
    return itemsOf(list).map(alias).join();
  }

  /** A list such as `n[1-4]`, which stays short unless one of its names holds a user's. */
  hostList(kind: "node" | "switch", list = ""): string {
    const names = expandHostList(list);
    return names.some((name) => this.#holdsPerson(name))
      ? this.shared(kind, names.join())
      : this.#masked(list);
  }

  /** An expression such as `ib&(rome|milan)`. */
  features(expression = ""): string {
    return expression.replace(/\s/g, "").replace(
      /[^&|,()[\]*]+/g,
      (name) => this.shared("feature", name),
    );
  }

  /** Trackable or generic resources, such as `cpu=4,gres/gpu:a100=1`. */
  resources(list = ""): string {
    const alias = (name: string) =>
      /^license\//i.test(name) ? `license/${this.licences(name.slice(8))}` : this.#masked(name);
    return itemsOf(list).map((item) => item.replace(/[^=]+/, alias)).join();
  }

  /** A list such as `matlab:4,ansys@server`. */
  licences(list = ""): string {
    return itemsOf(list).map((item) => {
      const [name = "", count = ""] = item.toLowerCase().split(/[:*]/);
      return this.personal("licence", name) + (/^\d+$/.test(count) ? `:${count}` : "");
    }).join();
  }

  /** The aliases of the parts of the machine, which the operator needs for `--set` and the like. */
  renamed(): [name: string, alias: string][] {
    return ["partition", "qos"].flatMap((kind) => [...this.#byKind.get(kind) ?? []]);
  }

  /** With an alias for each word that is not common, since it may be anybody's name. */
  #masked(text: string): string {
    const mask = (word: string) =>
      isCommonWord(word) && !this.#people.has(word.toLowerCase())
        ? word
        : `${this.#aliasOf("word", word.toLowerCase())}x`;
    return this.keepsNames ? text : text.replace(/\p{L}+/gu, mask);
  }

  #aliasOf(kind: string, name: string): string {
    const aliases = this.#byKind.getOrInsertComputed(kind, () => new Map());
    // No part of the machine that keeps its name is likely to be called so.
    const stem = ["user", "account", "job", "reservation", "licence"].includes(kind)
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
