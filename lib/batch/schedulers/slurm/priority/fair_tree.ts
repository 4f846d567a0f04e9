/** Fair Tree: users are ranked by a walk of the tree that visits the best served siblings last. */

import type { Member, ShareTree } from "./share_tree.ts";

/** Sets the `factor` of every user, from the tree's `usage`. */
export function rankByFairTree({ root, members }: ShareTree): void {
  let userCount = 0;
  for (const member of members) {
    if (isUser(member)) userCount++;
    else setLevels(member);
  }
  let rank = userCount, nextRank = userCount;

  /** @param isTied Whether the first of them ties with the user who came last. */
  function visit(siblings: Member[], isTied: boolean): void {
    // The order seldom changes from one refresh to the next.
    if (siblings.some((member, at) => at > 0 && byLevel(siblings[at - 1]!, member) > 0)) {
      siblings.sort(byLevel);
    }
    for (let at = 0; at < siblings.length; at++) {
      const member = siblings[at]!, { level } = member;
      const ties = at === 0 ? isTied : level === siblings[at - 1]!.level;
      if (isUser(member)) {
        if (!ties) rank = nextRank;
        member.factor = rank / userCount;
        nextRank--;
        continue;
      }
      // Accounts that tie pool their children.
      const first = at;
      while (siblings[at + 1]?.level === level) at++;
      const tied = at === first ? undefined : siblings.slice(first, at + 1);
      visit(tied?.flatMap(({ children }) => children) ?? member.children, ties);
    }
  }
  visit(root.children, false);
}

/** A child's level is its fraction of the shares over its fraction of the usage. */
function setLevels({ children, usage }: Member): void {
  let allShares = 0;
  for (const { shares } of children) allShares += shares;
  for (const child of children) {
    if (child.association.shares === "parent") child.level = Infinity;
    else if (child.shares === 0) child.level = 0;
    else {child.level = child.usage === 0
        ? Infinity
        : child.shares / allShares * usage / child.usage;}
  }
}

/** Of equal levels, users come before accounts. */
function byLevel(one: Member, other: Member): number {
  if (one.level !== other.level) return one.level > other.level ? -1 : 1;
  return Number(isUser(other)) - Number(isUser(one));
}

function isUser({ association }: Member): boolean {
  return association.user !== undefined;
}
