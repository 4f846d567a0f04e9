/** Classic fair share, `PriorityFlags=NO_FAIR_TREE`: the factor is 2^(-usage / shares / d). */

import type { Member, ShareTree } from "./share_tree.ts";

/** Sets the `factor` of every member, from the tree's `usage`. */
export function weighByClassicShare({ root }: ShareTree, dampeningFactor: number): void {
  /** Both are fractions of the whole machine's. */
  function visit(member: Member, shares: number, effectiveUsage: number): void {
    member.factor = shares > 0 ? 2 ** (-effectiveUsage / shares / dampeningFactor) : 0;
    let allShares = 0;
    for (const child of member.children) allShares += child.shares;
    for (const child of member.children) {
      const usage = root.usage > 0 ? child.usage / root.usage : 0;
      const fraction = child.shares > 0 ? child.shares / allShares : 0;
      if (child.association.shares === "parent") child.factor = member.factor;
      else if (member === root) visit(child, fraction, usage);
      else visit(child, shares * fraction, usage + (effectiveUsage - usage) * fraction);
    }
  }
  visit(root, 1, root.usage > 0 ? 1 : 0);
}
