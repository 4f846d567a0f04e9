import { assert, assertEquals } from "@std/assert";
import { ANY_SOURCE, ANY_TAG } from "../../lib/core/mpi/action.ts";
import { Matcher } from "../../lib/core/mpi/matcher.ts";
import { type Request, RequestFlag } from "../../lib/core/mpi/request.ts";
import { Setup } from "../../lib/core/mpi/setup.ts";
import { Random } from "../support/random.ts";

Deno.test("matching agrees with a search of every unmatched request, oldest first", () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed),
      setup = new Setup(),
      { requests } = setup,
      matcher = new Matcher(setup);
    const fits = (send: Request, receive: Request) =>
      send.context === receive.context && send.destination === receive.destination &&
      (receive.source === ANY_SOURCE || receive.source === send.source) &&
      (receive.tag === ANY_TAG ? send.tag >= 0 : receive.tag === send.tag);
    const sends: Request[] = [], receives: Request[] = [], spread = random.integer(1, 8);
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
      const expected = index < 0 ? undefined : others.splice(index, 1)[0];
      const found = matcher.post(request);
      assertEquals(found?.id, expected?.id, `seed ${seed}, step ${step}`);
      if (!found) (isSend ? sends : receives).push(request);
      for (const done of found ? [request, found] : []) {
        done.flags |= RequestFlag.Complete;
        requests.release(done);
      }
    }
    assert(requests.all.length < 1500, "released requests are used again");
  }
});
