import { assertFinishes, LARGE, SMALL } from "./slow_cluster.ts";

const EAGER = ["smpi/async-small-thresh:1000"];

Deno.test("a detached send returns at once, and its message leaves when the receive is posted", () => {
  assertFinishes([`send 1 0 ${SMALL}`, `sleep 10; recv 0 0 ${SMALL}`], [0, 10 + 2]);
});

Deno.test("a rendezvous send returns when its message has arrived", () => {
  assertFinishes([`send 1 0 ${LARGE}`, `sleep 10; recv 0 0 ${LARGE}`], [10 + 4, 10 + 4]);
  assertFinishes([`sleep 3; send 1 0 ${LARGE}`, `recv 0 0 ${LARGE}`], [3 + 4, 3 + 4]);
});

Deno.test("an eager message leaves at once, whether or not its receive is posted", () => {
  assertFinishes([`send 1 0 ${SMALL}`, `sleep 10; recv 0 0 ${SMALL}`], [0, 10], EAGER);
  assertFinishes([`send 1 0 ${SMALL}`, `sleep 1.5; recv 0 0 ${SMALL}`], [0, 2], EAGER);
});

Deno.test("both thresholds are strict, and leave out the envelope", () => {
  assertFinishes(["send 1 0 1999", "recv 0 0 1999"], [0, 3.015]);
  assertFinishes(["send 1 0 2000", "recv 0 0 2000"], [3.016, 3.016]);
  assertFinishes(["send 1 0 999", "sleep 5; recv 0 0 999"], [0, 5], EAGER);
  assertFinishes(["send 1 0 1000", "sleep 5; recv 0 0 1000"], [0, 5 + 2.016], EAGER);
});

Deno.test("Ssend is a rendezvous however small its message", () => {
  assertFinishes([`Ssend 1 0 ${SMALL}`, `sleep 10; recv 0 0 ${SMALL}`], [12, 12], EAGER);
});

Deno.test("the sender's size decides the time", () => {
  assertFinishes([`send 1 0 ${SMALL}`, "recv 0 0 1000000"], [0, 2]);
});

Deno.test("a size past 32 bits is neither wrapped nor detached", () => {
  const size = 2 ** 32 + 100, seconds = 1 + (size + 16) / 1000;
  assertFinishes([`send 1 0 ${size}`, `recv 0 0 ${size}`], [seconds, seconds]);
  assertFinishes([`bcast ${size}`, `bcast ${size}`], [seconds, seconds]);
});

Deno.test("a receive takes the oldest send with its tag", () => {
  // Tag 7 overtakes tag 5 and takes 2 s. The older of tag 5 then takes 1.5 s, and the other stays.
  const sender = `send 1 5 484; send 1 5 1984; send 1 7 ${SMALL}`;
  assertFinishes([sender, "recv 0 7 2000; recv 0 5 2000"], [0, 2 + 1.5]);
});

Deno.test("a receive from any source takes the send that was posted first", () => {
  // Rank 2 posts at 1 and rank 1 at 2. Rank 0 takes them from 5, for 4 s each.
  for (const anySource of [-555, -333]) {
    const receives = `recv ${anySource} -444 ${LARGE}; recv ${anySource} 3 ${LARGE}`;
    assertFinishes(
      [`sleep 5; ${receives}`, `sleep 2; send 0 3 ${LARGE}`, `sleep 1; send 0 4 ${LARGE}`],
      [13, 13, 9],
    );
  }
});

Deno.test("a send to MPI_PROC_NULL costs nothing", () => {
  const actions = `send -333 0 ${LARGE}; isend -333 0 ${LARGE}; wait 0 -333 0`;
  assertFinishes([actions], [0], ["smpi/os:0:1:0", "smpi/ois:0:1:0"]);
});

Deno.test("a collective's messages never match the program's", () => {
  // The broadcast takes 2 s, and only then does the wildcard get its 4 s message.
  assertFinishes([
    `bcast ${SMALL}; sleep 3; send 1 0 ${LARGE}`,
    `irecv -555 -444 ${LARGE}; bcast ${SMALL}; waitall`,
  ], [3 + 4, 3 + 4]);
});
