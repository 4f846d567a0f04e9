/** Reductions that work within each host, and among the first ranks of the hosts, their leaders. */

import { allreduceDoubling, allreduceMpichFlat } from "./allreduce.ts";
import type { Algorithm, Participant, Payload } from "./participant.ts";
import { reduceFourNomial, reduceInTurn, reduceMpichFlat } from "./reduce.ts";

function withinHost(self: Participant, algorithm: Algorithm, data: Payload): void {
  const { ranksByHost, hostIndices, seats } = self.layout!;
  const mates = ranksByHost[hostIndices[self.rank]!]!;
  if (mates.length > 1) algorithm(self.among(mates, seats[self.rank]!), data);
}

function amongLeaders(self: Participant, algorithm: Algorithm, data: Payload): void {
  const { leaders, hostIndices, seats } = self.layout!;
  if (seats[self.rank] === 0) algorithm(self.among(leaders, hostIndices[self.rank]!), data);
}

export function reduceTwoLevel(self: Participant, data: Payload): void {
  const { leaders, hostIndices } = self.layout!;
  if (leaders.length === 1 && data.sizeBytes > 2048) return reduceFourNomial(self, data);
  const rootHost = hostIndices[data.root]!;
  withinHost(self, leaders.length === 1 ? reduceInTurn : reduceMpichFlat, data.rootedAt(0));
  amongLeaders(self, reduceMpichFlat, data.rootedAt(rootHost));
  self.pass(leaders[rootHost]!, data.root, data.sizeBytes);
}

export function allreduceTwoLevel(self: Participant, data: Payload): void {
  if (data.count === 0) return;
  withinHost(self, allreduceMpichFlat, data);
  amongLeaders(self, allreduceDoubling, data);
  withinHost(self, self.choice.algorithms.bcast, data);
}
