/** The tree of a site's accounts and users. */

import { InputError, type Place } from "../../base/mod.ts";
import type { Association } from "./limits.ts";
import type { Overrides } from "./overrides.ts";
import { Settings } from "./settings.ts";
import { readCap, readRows, readSharedLimits } from "./tables.ts";
import { COUNT, type Form, NUMBER } from "./values.ts";

const ROOT = "root";
const SHARES: Form<number | "parent"> = {
  advice: "a whole number, or parent",
  read: (text) =>
    /^parent$/i.test(text)
      ? "parent"
      : Number.isFinite(COUNT.read(text))
      ? COUNT.read(text)
      : undefined,
};

interface Entry {
  readonly account: string;
  readonly user: string | undefined;
  readonly partition: string | undefined;
  readonly settings: Settings;
  readonly place: Place | undefined;
  /** Its own, without that of its children. */
  usage: number;
}

export class AssociationTree {
  /** How many users' associations the log has and the table lacks. */
  addedCount = 0;
  readonly #entries = new Set<Entry>();
  readonly #accounts = new Map<string, Entry>();
  readonly #byUser = new Map<string, Entry[]>();

  /** A table that covers several clusters is read for the one that is named. */
  constructor(file: string | undefined, clusterName: string | undefined) {
    const rows = file === undefined ? [] : readRows(file, "associations", ["account", "user"]);
    const byCluster = Map.groupBy(rows, ({ settings }) => settings.text("Cluster")?.toLowerCase());
    const own = byCluster.size > 1 ? byCluster.get(clusterName?.toLowerCase()) : rows;
    if (own === undefined) {
      throw new InputError(
        "This row is of another Cluster than the first: set ClusterName in slurm.conf to choose one",
        [...byCluster.values()][1]![0]!.place,
      );
    }
    for (const { settings, place } of own) {
      const [account, user, partition] = namesIn(settings, place);
      // `sacctmgr` lists each once, so a second row is a copy.
      const earlier = user === undefined ? [this.#accounts.get(account)] : this.#byUser.get(user);
      const isCopy = earlier?.some((it) => it?.account === account && it.partition === partition);
      if (!isCopy) this.#add(account, user, partition, settings, place);
    }
  }

  /** The account of a job whose log names none. */
  defaultAccountOf(user: string): string {
    return this.#byUser.get(user)?.[0]?.account ?? ROOT;
  }

  /** Makes sure that a job has an association. Users and accounts may have left since it ran. */
  ensure(user: string, account = this.defaultAccountOf(user), partition?: string): Entry {
    const own = this.#byUser.get(user) ?? [];
    const known = own.find((it) => it.account === account && it.partition === partition) ??
      own.find((it) => it.account === account && it.partition === undefined);
    if (known === undefined) this.addedCount++;
    return known ?? this.#add(account, user);
  }

  /** Reads the users' rows of a table like that of `sshare`, whose usage `factor` scales. */
  readUsage(file: string, factor: number): void {
    for (const { settings, place } of readRows(file, "usage", ["account", "user", "rawusage"])) {
      const [account, user, partition] = namesIn(settings, place);
      if (user === undefined) continue;
      this.ensure(user, account, partition).usage += factor *
        (settings.read(NUMBER, "RawUsage") ?? 0);
    }
  }

  /** Parents first. An account whose parent is not given is a child of `root`. */
  list(overrides: Overrides): Association[] {
    const listed: Association[] = [], indices = new Map<Entry, number>(), usages: number[] = [];
    const visit = (entry: Entry): number => {
      const known = indices.get(entry);
      if (known === -1) {
        throw new InputError(
          `Account "${entry.account}" is below itself: mend its parent`,
          entry.place,
        );
      }
      if (known !== undefined) return known;
      indices.set(entry, -1);
      const above = this.#parentOf(entry), parent = above && visit(above);
      overrides.applyTo(
        entry.settings,
        entry.user ? "user" : "account",
        entry.user ?? entry.account,
      );
      indices.set(entry, listed.length);
      usages.push(entry.usage);
      return listed.push(associationOf(entry, parent)) - 1;
    };
    visit(this.#accountNamed(ROOT));
    for (const entry of this.#entries) visit(entry);
    for (let at = listed.length - 1; at > 0; at--) usages[listed[at]!.parent!]! += usages[at]!;
    return listed.map((association, at) => ({ ...association, initialUsage: usages[at]! }));
  }

  #parentOf({ account, user, settings }: Entry): Entry | undefined {
    if (user === undefined && account === ROOT) return undefined;
    const name = user ? account : settings.text("ParentName", "ParName") ?? ROOT;
    return this.#accountNamed(name);
  }

  #accountNamed(name: string): Entry {
    return this.#accounts.get(name) ?? this.#add(name);
  }

  #add(
    account: string,
    user?: string,
    partition?: string,
    settings = new Settings(),
    place?: Place,
  ) {
    const entry: Entry = { account, user, partition, settings, place, usage: 0 };
    this.#entries.add(entry);
    if (user === undefined) this.#accounts.set(account, entry);
    else this.#byUser.getOrInsertComputed(user, () => []).push(entry);
    return entry;
  }
}

function namesIn(row: Settings, place: Place): [string, string | undefined, string | undefined] {
  const account = row.text("Account");
  if (account === undefined) throw new InputError("This row has no Account: give it one", place);
  return [account, row.text("User"), row.text("Partition")];
}

function associationOf(
  { account, user, partition, settings }: Entry,
  parent?: number,
): Association {
  return {
    account,
    user,
    partition,
    parent,
    shares: settings.read(SHARES, "Share", "Shares", "Fairshare") ?? 1,
    priority: settings.read(COUNT, "Priority") ?? 0,
    limits: {
      ...readSharedLimits(settings),
      maxJobs: readCap(settings, "MaxJobs"),
      maxJobsAccrue: readCap(settings, "MaxJobsAccrue"),
      maxSubmitJobs: readCap(settings, "MaxSubmit", "MaxSubmitJobs"),
    },
    initialUsage: 0,
  };
}
