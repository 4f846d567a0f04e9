/** The tree of associations, with their shares and usage. */

import type { Association } from "../../../site/limits.ts";
import { type Decay, Usage } from "./usage.ts";

export interface Member {
  readonly association: Association;
  readonly parent: Member | undefined;
  /** The nearest account above it that has shares of its own. */
  readonly shareParent: Member | undefined;
  /** Those whose `shareParent` it is. An account with `Fairshare=parent` is left out. */
  readonly children: Member[];
  /** 0 for `Fairshare=parent`. */
  readonly shares: number;
  /** Its own, without that of the members below it. */
  readonly ownUsage: Usage;
  /** With all below it, at the last refresh. */
  usage: number;
  /** Scratch for the fair-share rules. */
  level: number;
  /** From 0 to 1, at the last refresh. */
  factor: number;
}

export class ShareTree {
  /** Parents come before their children. */
  readonly members: Member[] = [];
  readonly #decay: Decay;
  readonly #byName = new Map<string, Member>();
  /** For each user, the first of their accounts. */
  readonly #defaultAccounts = new Map<string, string>();

  constructor(associations: readonly Association[], decay: Decay) {
    this.#decay = decay;
    const usages = associations.map(({ initialUsage }) => initialUsage);
    for (const { parent, initialUsage } of associations) {
      if (parent !== undefined) usages[parent]! -= initialUsage;
    }
    associations.forEach((association, at) => this.#add(association, Math.max(0, usages[at]!)));
    if (associations.length === 0) this.#add(newAssociation("root", undefined, undefined), 0);
  }

  get root(): Member {
    return this.members[0]!;
  }

  /** A job's association. One that the site lacks is added, with one share. */
  memberFor(user = "", named: string | undefined, partition: string): Member {
    const account = named ?? this.#defaultAccounts.get(user) ?? this.root.association.account;
    const known = this.#byName.get(nameOf(account, user, partition)) ??
      this.#byName.get(nameOf(account, user));
    if (known !== undefined) return known;
    const parent = this.#byName.get(nameOf(account)) ??
      this.#add(newAssociation(account, undefined, 0), 0);
    return this.#add(newAssociation(account, user, this.members.indexOf(parent)), 0);
  }

  /** Brings every `usage` up to that date. */
  sumUsage(date: number): void {
    const { members } = this;
    for (let at = 0; at < members.length; at++) members[at]!.usage = members[at]!.ownUsage.at(date);
    for (let at = members.length - 1; at > 0; at--) {
      members[at]!.parent!.usage += members[at]!.usage;
    }
  }

  #add(association: Association, usage: number): Member {
    const { account, user, partition, shares } = association;
    const parent = this.members[association.parent ?? -1];
    const shareParent = parent?.association.shares === "parent" && parent.shareParent || parent;
    const member: Member = {
      association,
      parent,
      shareParent,
      children: [],
      shares: shares === "parent" ? 0 : shares,
      ownUsage: new Usage(this.#decay, usage),
      usage: NaN,
      level: NaN,
      factor: 1,
    };
    if (shares !== "parent" || user !== undefined) shareParent?.children.push(member);
    this.members.push(member);
    this.#byName.set(nameOf(account, user, partition), member);
    if (user !== undefined) this.#defaultAccounts.getOrInsert(user, account);
    return member;
  }
}

function nameOf(account: string, user?: string, partition?: string): string {
  return JSON.stringify([account, user, partition]);
}

function newAssociation(
  account: string,
  user: string | undefined,
  parent: number | undefined,
): Association {
  const standing = { shares: 1, priority: 0, limits: {}, initialUsage: 0 };
  return { account, user, partition: undefined, parent, ...standing };
}

/** The member's account, and those above it. */
export function accountsOf({ association, parent }: Member): string[] {
  return [association.account, ...parent ? accountsOf(parent) : []];
}
