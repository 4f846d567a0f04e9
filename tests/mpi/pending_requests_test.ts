import { assert, assertEquals } from "@std/assert";
import { PendingRequests, Scope } from "../../lib/mpi/pending_requests.ts";
import { RequestFlag, Requests } from "../../lib/mpi/requests.ts";
import { Random } from "../support/random.ts";

function postComplete(requests: Requests, pending: PendingRequests, rank: number, tag: number) {
  const request = requests.open(RequestFlag.Complete, 0, 0, 1, tag, 0);
  requests.scopes[request] = Scope.Program;
  pending.add(rank, Scope.Program, request);
  pending.noteComplete(rank, request);
  return request;
}

Deno.test("named look-ups agree with a plain list for each rank", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), requests = new Requests();
    const pending = new PendingRequests(2, requests), lists: number[][] = [[], []];
    for (let step = 0; step < 500; step++) {
      const rank = random.integer(0, 1), tag = random.integer(0, 6), list = lists[rank]!;
      if (random.chance(0.4)) list.push(postComplete(requests, pending, rank, tag));
      const wanted = random.integer(0, 6), found = pending.find(rank, 0, 1, wanted);
      const index = list.findIndex((request) => requests.tags[request] === wanted);
      assertEquals(found, list[index] ?? 0, `seed ${seed}`);
      if (found !== 0) list.splice(index, 1);
      if (found !== 0 && random.chance(0.5)) {
        pending.moveToBack(rank, found);
        list.push(found);
      } else if (found !== 0) {
        pending.remove(Scope.Program, found);
        requests.release(found);
      }
      const listed = [];
      for (let at = pending.oldest(rank, Scope.Program); at; at = pending.after(at)) {
        listed.push(at);
      }
      assertEquals([listed, pending.newest(rank)], [list, list.at(-1) ?? 0], `seed ${seed}`);
    }
  }
});

Deno.test("requests that are tested and never waited for do not pile up", () => {
  const requests = new Requests(), pending = new PendingRequests(1, requests);
  for (let tag = 0; tag < 20000; tag++) pending.spend(0, postComplete(requests, pending, 0, tag));
  assert(requests.end < 2000);
  assert(pending.isSpent(pending.find(0, 0, 1, 19999)) && !pending.hasLive(0));
});
