import { assert, assertEquals } from "@std/assert";
import { PendingRequests } from "../../lib/core/mpi/pending_requests.ts";
import { Rank } from "../../lib/core/mpi/rank.ts";
import { type Request, RequestFlag, Requests, Scope } from "../../lib/core/mpi/request.ts";
import { Random } from "../support/random.ts";

function twoRanks() {
  const requests = new Requests(), ranks = [new Rank(0, 0), new Rank(1, 1)];
  const pending = new PendingRequests(requests);
  const post = (rank: Rank, tag: number) => {
    const request = requests.open(0, 0, 0, rank.id, tag, 0);
    request.scope = Scope.Program;
    pending.add(rank, request);
    return request;
  };
  const complete = (request: Request) => {
    request.flags |= RequestFlag.Complete;
    pending.noteComplete(request);
    return request;
  };
  return { requests, ranks, pending, post, complete };
}

Deno.test("named look-ups and the order of completing agree with plain lists for each rank", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), { requests, ranks, pending, post, complete } = twoRanks();
    const posted: Request[][] = [[], []], completed: Request[][] = [[], []];
    for (let step = 0; step < 500; step++) {
      const rank = random.pick(ranks), list = posted[rank.id]!, done = completed[rank.id]!;
      if (random.chance(0.4)) list.push(post(rank, random.integer(0, 6)));
      const incomplete = list.filter((request) => !done.includes(request));
      if (incomplete.length > 0 && random.chance(0.4)) {
        done.push(complete(random.pick(incomplete)));
      }
      const wanted = random.integer(0, 6), found = pending.find(rank, 0, rank.id, wanted);
      const index = list.findIndex(({ tag }) => tag === wanted);
      assert(found === (list[index] ?? null), `seed ${seed}`);
      if (found) list.splice(index, 1);
      if (found && (!done.includes(found) || random.chance(0.5))) {
        pending.moveToBack(rank, found);
        list.push(found);
      } else if (found) {
        done.splice(done.indexOf(found), 1);
        pending.remove(rank, found);
        requests.release(found);
      }
      const ids = [];
      for (let at = rank.programRequests.first; at; at = at.next) ids.push(at.id);
      assertEquals([ids, rank.liveCount], [list.map(({ id }) => id), list.length]);
      // The first to ask comes late, when many are complete already.
      if (step > 10 * seed) {
        assert(pending.firstComplete(rank) === (done[0] ?? null), `seed ${seed}`);
      }
    }
  }
});

Deno.test("requests that are tested and never waited for do not pile up", () => {
  const { requests, ranks: [rank], pending, post, complete } = twoRanks();
  for (let tag = 0; tag < 20000; tag++) pending.spend(rank, complete(post(rank, tag)));
  assert(requests.all.length < 2000);
  assert(pending.find(rank, 0, 0, 19999)!.has(RequestFlag.Spent) && rank.liveCount === 0);
});
