import { assert, assertEquals, assertThrows } from "@std/assert";
import { ANY_SOURCE, ANY_TAG } from "../../lib/mpi/action.ts";
import { Matcher } from "../../lib/mpi/matcher.ts";
import { RequestFlag, Requests } from "../../lib/mpi/requests.ts";
import { Random } from "../support/random.ts";

Deno.test("matching agrees with a search of every unmatched request, oldest first", () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed), requests = new Requests(), matcher = new Matcher(requests);
    const fits = (send: number, receive: number) => {
      const { contexts, sources, destinations, tags } = requests;
      return contexts[send] === contexts[receive] && destinations[send] === destinations[receive] &&
        (sources[receive] === ANY_SOURCE || sources[receive] === sources[send]) &&
        (tags[receive] === ANY_TAG ? tags[send]! >= 0 : tags[receive] === tags[send]);
    };
    const sends: number[] = [], receives: number[] = [], spread = random.integer(1, 8);
    for (let step = 0; step < 1500; step++) {
      // Wildcards come late, so that they meet sends which were queued without them.
      const isSend = random.chance(0.5), mayBeWild = !isSend && step > 300;
      const request = requests.open(
        isSend ? RequestFlag.Send : 0,
        random.integer(0, 1),
        mayBeWild && random.chance(0.2) ? ANY_SOURCE : random.integer(0, spread),
        random.integer(0, spread),
        mayBeWild && random.chance(0.2) ? ANY_TAG : random.integer(-1, spread),
        0,
      );
      const others = isSend ? receives : sends;
      const index = others.findIndex((other) =>
        isSend ? fits(request, other) : fits(other, request)
      );
      const expected = index < 0 ? 0 : others.splice(index, 1)[0]!;
      const found = isSend ? matcher.postSend(request) : matcher.postReceive(request);
      assertEquals(found, expected, `seed ${seed}, step ${step}`);
      if (found === 0) (isSend ? sends : receives).push(request);
      for (const done of found === 0 ? [] : [request, found]) {
        requests.flags[done]! |= RequestFlag.Complete;
        requests.release(done);
      }
    }
    assert(requests.end < 1500, "released rows are used again");
  }
});

Deno.test("the handle of a released request is refused, even once its row is reused", () => {
  const requests = new Requests();
  const first = requests.open(RequestFlag.Complete, 0, 0, 1, 0, 8),
    handle = requests.handleOf(first);
  assertEquals(requests.fromHandle(handle), first);
  requests.release(first);
  assertEquals(requests.open(0, 0, 0, 1, 0, 8), first);
  assertThrows(() => requests.fromHandle(handle), Error, "handle is current");
});
