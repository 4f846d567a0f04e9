/** Trees that several rooted algorithms share. */

import type { Participant } from "./participant.ts";
import { floorPowerOfTwo } from "./shapes.ts";

/** The parent of the top of a tree. */
export const NO_PARENT = -1;

/** One rank's neighbours in a tree. */
export interface Branch {
  readonly parent: number;
  readonly children: readonly number[];
}

/** A binary tree filled level by level: first every left child, then every right one. */
export function binaryBranch(self: Participant, root: number): Branch {
  const position = self.positionFrom(root);
  const levelWidth = floorPowerOfTwo(position + 1);
  const children = [];
  for (let side = 1; side <= 2 && position + side * levelWidth < self.rankCount; side++) {
    children.push(self.rank + side * levelWidth);
  }
  const upperWidth = levelWidth >> 1;
  const parent = position === 0 ? NO_PARENT : root + upperWidth - 1 + (position + 1) % upperWidth;
  return { parent, children };
}

/** The binomial tree in base 4. Children come in broods of up to three, the farthest first. */
export function fourNomialBranch(
  self: Participant,
  root: number,
): { parent: number; broods: number[][] } {
  const position = self.positionFrom(root);
  let reach = 1;
  while (reach < self.rankCount && position % (4 * reach) === 0) reach *= 4;
  const broods = [];
  for (let stride = reach >> 2; stride > 0; stride >>= 2) {
    const brood = [];
    const end = Math.min(4 * stride, self.rankCount - position);
    for (let distance = stride; distance < end; distance += stride) {
      brood.push(self.rank + distance);
    }
    broods.push(brood);
  }
  const parent = position === 0 ? NO_PARENT : root + position - position % (4 * reach);
  return { parent, broods };
}
