import {
  assert,
  assertEquals,
  assertMatch,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { simulate, VerdictError } from "../../lib/mod.ts";
import { inProject, runProny, testWithBinary } from "../support/prony.ts";

const EXAMPLES = inProject("fixtures/examples");

/** Each actor's steps: `+a` locks a, `-a` unlocks it, `?a` tries it, and a number sleeps. */
function run(scripts: string[], options = {}) {
  return simulate({ platform: `${EXAMPLES}/flat.xml`, sanitize: true, ...options }, (sim) => {
    const mutexes = Object.fromEntries([..."abcg"].map((name) => [name, sim.mutex(name)]));
    scripts.forEach((script, at) =>
      sim.spawn(`p${at}`, `node-${at % 16}`, async (actor) => {
        for (const step of script.split(" ")) {
          const mutex = mutexes[step[1]];
          if (step[0] === "+") await actor.lock(mutex);
          else if (step[0] === "-") actor.unlock(mutex);
          else if (step[0] === "?") assert(actor.tryLock(mutex));
          else await actor.sleep(Number(step));
        }
      })
    );
  });
}

async function reportOf(scripts: string[], options = {}): Promise<string> {
  return (await assertRejects(() => run(scripts, options), VerdictError)).message;
}

for (
  const [name, wrong, right, ...lines] of [
    [
      "unlock-unlocked",
      ["+a 1 -a 1 -a"],
      ["+a 1 -a 1"],
      'actor "p0" unlocks mutex "a" (on node-0 at 2.000000000 s)',
      'actor "p0" previously unlocked mutex "a" (on node-0 at 1.000000000 s)',
      'created mutex "a"',
    ],
    ["unlock-unlocked", ["+b -a"], ["+b -b"], 'was never locked; actor "p0" holds mutex "b"'],
    [
      "unlock-by-other",
      ["+a 2 -a", "1 -a"],
      ["+a 2 -a", "1 +a -a"],
      'actor "p1" unlocks mutex "a" (on node-1 at 1.000000000 s)',
      'actor "p0" previously locked mutex "a" (on node-0 at 0.000000000 s)',
    ],
    ["double-lock", ["+a 1 +a -a -a"], ["+a 1 -a +a -a"], 'locks mutex "a" again', "previously"],
    ["end-holding-lock", ["+a +b -a 1"], ["+a +b -a 1 -b"], 'ends while holding mutex "b" ('],
  ]
) {
  Deno.test(`${wrong} is ${name}, with or without --sanitize, and ${right} is clean`, async () => {
    const report = await reportOf(wrong);
    assertMatch(report, new RegExp(`^SUMMARY: PronySanitizer: ${name} \\S*locks_test.ts:`, "m"));
    for (const line of lines) assertStringIncludes(report, line);
    assertStringIncludes(await reportOf(wrong, { sanitize: false }), `PronySanitizer: ${name}:`);
    await run(right);
  });
}

Deno.test("an inversion is found in a run that does not deadlock", async () => {
  const scripts = ["+a +b -b -a", "1 +b +a -a -b"], report = await reportOf(scripts);
  assertStringIncludes(report, 'locking: mutex "b" -> mutex "a" -> mutex "b"');
  assertStringIncludes(report, '"p1" locks mutex "a" while holding mutex "b" (on node-1 at 1.0');
  assertStringIncludes(report, '"p0" previously locked mutex "b" while holding mutex "a"');
  assertEquals((await run(scripts, { sanitize: false })).makespan, 1);
  await run(["+a +b -b -a", "1 +a +b -a -b"]);
});

Deno.test("an inversion may go round three mutexes", async () => {
  const two = ["+a +b -b -a", "1 +b +c -c -b"];
  assertMatch(await reportOf([...two, "2 +c +a -a -c"]), /"c" -> .*"a" -> .*"b" -> .*"c"/);
  await run([...two, "2 +a +c -a -c"]);
});

Deno.test("orders that cannot deadlock are no inversion: a try, or a common outer lock", async () => {
  await run(["+a +b -b -a", "1 +b ?a -a -b"]);
  const gated = ["+g +a +b -b -a -g", "1 +g +b +a -a -b -g"];
  await run(gated);
  assertStringIncludes(await reportOf([...gated, "2 +a +b -b -a"]), "lock-order-inversion");
});

Deno.test("a deadlock shows its cycle first, and groups those who queue behind it", async () => {
  const crowd = Array(100).fill("2 +a -a"), options = { suppress: ["lock-order-inversion"] };
  const report = await reportOf(["+a 1 +b -a -b", "+b 1 +a -a -b", ...crowd], options);
  assertStringIncludes(report, "102 of 102 actors can never finish");
  assertStringIncludes(report, 'cycle of actors: "p0" -> "p1" -> "p0"');
  assertMatch(report, /102 actors \("p0", .*\) in lock \(those below, and 99 more alike\)/);
  assertStringIncludes(report, 'actor "p1" previously locked mutex "b"');
  await run(["+a 1 +b -a -b", "+a 1 +b -a -b", ...crowd]);
});

Deno.test("after a suppressed misuse, those who wait for the mutex get it", async () => {
  for (
    const [suppress, holder, expected] of [
      [["unlock-unlocked"], "-a +a 3 -a", 3],
      // It counts as recursive, so the second unlock frees it.
      [["double-lock"], "+a +a 2 -a 2 -a", 4],
      [["end-holding-lock"], "+a 5", 5],
    ]
  ) {
    assertEquals((await run([holder, "1 +a -a"], { suppress })).actors[1].finish, expected);
  }
  const suppress = ["unlock-by-other"];
  assertEquals((await run(["+a 9", "1 +a -a", "2 -a"], { suppress })).actors[1].finish, 2);
});

testWithBinary("the fabric provider's report names both unlocks and the creation", async () => {
  const lines = Deno.readTextFileSync(`${EXAMPLES}/fabric.ts`).split("\n");
  const has = (text) => (line) => line.includes(text), unlock = has("actor.unlock(this.lock)");
  const runExample = (file) =>
    runProny(["run", "-p", "flat.xml", "--sanitize", file], { cwd: EXAMPLES });
  const { status, stderr } = await runExample("fabric.ts");
  assertEquals(status, 3);
  for (
    const [what, index] of [
      ["unlocks", lines.findLastIndex(unlock)],
      ["previously unlocked", lines.findIndex(unlock)],
      ["created", lines.findIndex(has('"domain_lock"'))],
    ]
  ) {
    const frame = `#0 .*/fabric.ts:${index + 1}\\n`;
    assertMatch(stderr, new RegExp(`${what} mutex "domain_lock".*\\n +${frame}`));
  }
  const mended = await runExample("fabric-mended.ts");
  assertEquals([mended.status, mended.stderr], [0, ""]);
  assertStringIncludes(mended.stdout, "endpoint 1 sent totals with key 2");
});
