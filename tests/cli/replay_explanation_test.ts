import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { PARTS } from "../../lib/mpi/explain/explanation.ts";
import { Replay } from "../../lib/mpi/replay.ts";
import { randomPlatform } from "../platform/random_platform.ts";
import { testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { AnswersFolder, PLAIN } from "./answers_support.ts";

// Rank 0 computes until 1 s, and rank 1 sleeps as long. Both messages flow from 1.5 s at 500 B/s.
// The 1000 B of rank 0 are through at 3.5 s, and the other 2000 B of rank 1 at 5.5 s: 1 s later
// than alone. Rank 2 then computes for 2 s.
const TRACE = `0 compute 1000
0 send 2 0 984 2
1 sleep 1
1 send 2 0 2984 2
2 irecv 0 0 984 2
2 irecv 1 0 2984 2
2 waitall
2 compute 2000
`;

async function explain(trace: string, hosts: string, ...flags: string[]) {
  using folder = new AnswersFolder({ t: trace, h: hosts });
  const command = ["replay", "-p", "p.xml", "--hostfile", "h", "t", "--explain", ...PLAIN];
  return await folder.succeed(...command, ...flags);
}

async function stepsOf(trace: string, hosts: string, ...flags: string[]) {
  const { explanation } = JSON.parse(await explain(trace, hosts, "--json", ...flags));
  return explanation.criticalPath.map((step) =>
    `line ${step.line}: ` +
    PARTS.filter((part) => step[part] > 0).map((part) => `${part} ${+step[part].toFixed(9)}`).join()
  );
}

testWithBinary("the critical path names ranks and lines, and splits their time", async () => {
  const text = await explain(TRACE, "a\nb\nc");
  assertEquals(
    text.slice(text.indexOf("Critical path")),
    `Critical path
  compute     2.000000000 s  26.7%
  latency     0.500000000 s  6.7%
  transfer    3.000000000 s  40.0%
  contention  1.000000000 s  13.3%
  sleep       1.000000000 s  13.3%

By rank
  rank 1 on b  73.3%  latency 500 ms, transfer 3 s, contention 1 s, sleep 1 s
  rank 2 on c  26.7%  compute 2 s

By line
  at 0 s    rank 1       sleep    t:3  sleep 1 s
  at 1 s    rank 1 to 2  send     t:4  latency 500 ms, transfer 3 s, contention 1 s
  at 5.5 s  rank 2       compute  t:8  compute 2 s

Busiest links
  trunk  53.3% used  4 kB in 2 messages
  lb     10.0% used  3 kB in 1 message
  la     3.3% used   1 kB in 1 message
`,
  );
});

testWithBinary("a late receive, overheads and a shared core are on the path", async () => {
  const late = "0 send 1 0 984 2\n1 compute 5000\n1 recv 0 0 984 2\n";
  assertEquals(await stepsOf(late, "a\nc", "--cfg=smpi/or:0:0.25:0"), [
    "line 2: compute 5",
    "line 1: latency 0.5,transfer 1",
    "line 3: overhead 0.25",
  ]);
  // At half speed until rank 0 ends, at 2 s.
  assertEquals(await stepsOf("0 compute 1000\n1 compute 3000\n", "a"), [
    "line 2: compute 3,contention 1",
  ]);
});

testWithBinary("a rank that polls has waited for the sender", async () => {
  const polls = ["--cfg=smpi/iprobe:1", "--cfg=smpi/grow-injected-times:no"];
  // It looks at 1, 2 and 3 s.
  assertEquals(
    await stepsOf("0 compute 2500\n0 send 1 0 984 2\n1 recv 0 0 -1 2\n", "a\nc", ...polls),
    [
      "line 1: compute 2.5",
      "line 3: overhead 0.5",
      "line 2: latency 0.5,transfer 1",
    ],
  );
});

testWithBinary("a run that takes no time has an empty path", async () => {
  assertStringIncludes(await explain("0 init\n", "a"), "By line\n  none\n");
  assertEquals(await stepsOf("0 init\n", "a"), []);
});

function randomTrace(random: Random, rankCount: number): string {
  const lines = [], size = () => Math.floor(random.magnitude(1, 1e7));
  for (let round = 0; round < 8; round++) {
    const shift = random.integer(1, rankCount - 1), bytes = size();
    const last = random.pick([
      "barrier",
      `bcast ${size()} 0 2`,
      `allreduce ${size()} 1e5 2`,
      "sleep 1e-3",
    ]);
    for (let rank = 0; rank < rankCount; rank++) {
      const from = (rank + rankCount - shift) % rankCount;
      lines.push(
        `${rank} compute ${size()}`,
        `${rank} isend ${(rank + shift) % rankCount} 0 ${bytes} 2`,
        `${rank} ${random.pick(["recv", "irecv"])} ${from} 0 ${bytes} 2`,
        `${rank} waitall`,
        `${rank} ${last}`,
      );
    }
  }
  return lines.join("\n");
}

Deno.test("on random runs the steps tile the makespan, and nothing else changes", () => {
  using folder = new AnswersFolder();
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed);
    const options = {
      platform: folder.write("p.xml", randomPlatform(seed).xml),
      trace: folder.write("t", randomTrace(random, random.integer(2, 9))),
      cfg: random.pick([[], ["smpi/async-small-thresh:65536"], [
        "smpi/ois:0:1e-5:0",
        "smpi/or:0:2e-5:0",
      ]]),
    };
    const [plain, explained] = [false, true].map((explain) => {
      const run = new Replay({ ...options, explain }, { warn() {}, debugLog: NO_DEBUG_LOG });
      run.kernel.run();
      const { explanation: why, ...result } = run.conclude();
      const outcome = { result, events: run.kernel.eventCount, why };
      run.close();
      return outcome;
    });
    assertEquals({ ...explained, why: undefined }, plain, `seed ${seed}`);
    const { makespan } = plain.result, { parts, criticalPath } = explained.why;
    let date = 0;
    for (const step of criticalPath) {
      assertEquals(step.start, date, `seed ${seed}`);
      assert(PARTS.every((part) => step[part] >= 0), `seed ${seed}`);
      date = step.end;
    }
    assertEquals(date, makespan, `seed ${seed}`);
    assertAlmostEquals(
      PARTS.reduce((sum, part) => sum + parts[part], 0),
      makespan,
      1e-12 * makespan,
    );
  }
});
