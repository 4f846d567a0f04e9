import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import { Connection, Disconnected } from "../../../lib/batch/protocol/connection.ts";
import { DirectSocket, openSockets } from "../../../lib/batch/protocol/direct_socket.ts";
import { parseEndpoint } from "../../../lib/batch/protocol/endpoint.ts";
import { excerpt, ProtocolError } from "../../../lib/batch/protocol/protocol_error.ts";
import { greeting, hasGreeting, parseFrame } from "../../../lib/batch/protocol/zmtp.ts";
import { InputError } from "../../../lib/base/errors.ts";
import { testUnless } from "../../support/peers.ts";
import { Random } from "../../support/random.ts";

const ascii = (text: string) => Array.from(text, (character) => character.charCodeAt(0));
const HANDSHAKE = [...greeting(), 4, 25, ...ascii("\x05READY\x0bSocket-Type\0\0\0\x03REP")];
const PING = [4, 9, ...ascii("\x04PING\0\x01hi")];
const PONG = [4, 7, ...ascii("\x04PONG" + "hi")];

/** An empty frame, then `size` letters. */
function message(size: number): number[] {
  const header = size < 256
    ? [0, size]
    : [2, 0, 0, 0, 0, 0, size >> 16, size >> 8 & 255, size & 255];
  return [1, 0, ...header].concat(Array(size).fill(120));
}

/** A connection whose reads and writes move few bytes at a time, and the direct ones often none. */
function trickling(incoming: number[], random: Random, isDirect: boolean) {
  const written: number[] = [];
  let offset = 0;
  const few = (most: number) => Math.min(most, Math.ceil(random.magnitude(0.5, 3000)));
  const read = (into: Uint8Array) => {
    const count = few(Math.min(into.length, incoming.length - offset));
    into.set(incoming.slice(offset, offset += count));
    return count;
  };
  const write = (bytes: Uint8Array) => {
    const count = few(bytes.length);
    written.push(...bytes.subarray(0, count));
    return count;
  };
  const stream = {
    read: (into: Uint8Array) => Promise.resolve(read(into) || null),
    write: (bytes: Uint8Array) => Promise.resolve(write(bytes)),
    close() {},
  };
  const mostly = (move: typeof read) => (bytes: Uint8Array) => random.integer(0, 3) && move(bytes);
  const direct = { read: mostly(read), write: mostly(write), release() {} };
  return { connection: new Connection(stream, isDirect ? direct : undefined), written };
}

Deno.test("messages of every size survive short reads, short writes and heartbeats", async () => {
  const sizes = [0, 1, 255, 256, 65_525, 65_536, 200_000, ...Array(100).keys()];
  const hasPing = (index: number) => index % 3 !== 2;
  const replies = sizes.flatMap((size, index) =>
    (hasPing(index) ? PING : []).concat(message(size))
  );
  for (const isDirect of [false, true]) {
    const { connection, written } = trickling(HANDSHAKE.concat(replies), new Random(1), isDirect);
    assert(await connection.shakeHands());
    for (const [index, size] of sizes.entries()) {
      written.length = 0;
      assertEquals(await connection.exchange("x".repeat(size)), "x".repeat(size));
      assertEquals(written.join(), message(size).concat(hasPing(index) ? PONG : []).join());
    }
    await assertRejects(async () => await connection.exchange("x"), Disconnected);
  }
});

testUnless(
  Deno.build.os === "linux" ? undefined : "needs Linux",
  "a reply that is there is taken at once, and a late one is awaited",
  async () => {
    using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const before = openSockets(), stream = await Deno.connect(listener.addr);
    const connection = new Connection(stream, DirectSocket.openedSince(before));
    using peer = await listener.accept();
    assertEquals(DirectSocket.openedSince(before), undefined, "two sockets are new by now");

    await peer.write(Uint8Array.from(message(3)));
    assertEquals(connection.exchange("x"), "xxx");
    const late = connection.exchange("xx");
    await peer.write(Uint8Array.from(message(4)));
    assertEquals(await late, "xxxx");
    connection.close();
    await assertRejects(async () => await connection.exchange("x"), Disconnected);
    assertEquals([...await new Response(peer.readable).bytes()], [...message(1), ...message(2)]);
  },
);

Deno.test("a damaged stream is nonsense or a disconnection, never another failure", async () => {
  let refusals = 0;
  for (let seed = 0; seed < 1000; seed++) {
    const random = new Random(seed),
      bytes = [...HANDSHAKE, ...PING, ...message(20), ...message(300)];
    for (let count = random.integer(1, 3); count > 0; count--) {
      bytes[random.integer(0, 140)] = random.pick([0, 1, 2, 4, 6, 255, random.integer(0, 255)]);
    }
    const { connection } = trickling(bytes, random, seed % 2 === 0);
    try {
      await connection.shakeHands();
      for (;;) await connection.exchange("x");
    } catch (error) {
      assert(
        error instanceof ProtocolError || error instanceof Disconnected,
        `seed ${seed}: ${error}`,
      );
      if (error instanceof ProtocolError) refusals++;
    }
  }
  assert(refusals > 100);
});

Deno.test("a frame over the limit is refused from its header alone", () => {
  assertEquals(parseFrame(Uint8Array.of(2, 0, 0, 0, 0, 16, 0, 0, 0)), 9 + 2 ** 28);
  const header = Uint8Array.of(2, 0, 0, 0, 0, 16, 0, 0, 1);
  assertThrows(
    () => parseFrame(header),
    ProtocolError,
    "268435457 bytes, and the limit is 268435456",
  );
});

Deno.test("a foreign greeting is refused at its first wrong byte", () => {
  assertEquals(hasGreeting(greeting().subarray(0, 63)), false);
  assertThrows(
    () => hasGreeting(Uint8Array.from(ascii("S"))),
    ProtocolError,
    "does not speak ZeroMQ",
  );
  assertThrows(
    () => hasGreeting(greeting().with(10, 1).subarray(0, 11)),
    ProtocolError,
    "ZeroMQ 4.0",
  );
  assertThrows(() => hasGreeting(greeting().with(12, 66)), ProtocolError, "asks for BULL security");
});

Deno.test("an excerpt is short and holds no control character", () => {
  assertEquals(excerpt("é\x1b[2J\n\u202e"), "é\\u001b[2J\\u000a\\u202e");
  assertEquals(
    excerpt("a".repeat(1000) + "z"),
    `${"a".repeat(400)} [501 more characters] ${"a".repeat(99)}z`,
  );
});

Deno.test("endpoints are read as ZeroMQ spells them", () => {
  const parts = (text: string) => Object.values(parseEndpoint(text)).slice(1);
  assertEquals(parts("tcp://localhost:5"), ["127.0.0.1", 5]);
  assertEquals(parts("tcp://[::1]:5"), ["::1", 5]);
  assertEquals(parts("ipc://a b"), ["a b"]);
  for (const text of ["host:5", "tcp://*:5", "tcp://h:0", "ipc://", `ipc://${"a".repeat(108)}`]) {
    assertThrows(() => parseEndpoint(text), InputError, text);
  }
});
