import { assert, assertEquals, assertMatch } from "@std/assert";
import { sleep } from "../support/process.ts";
import { spawnProny, testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { Desk, WRITERS } from "./writers.ts";

const SEED_COUNT = Number(Deno.env.get("PRONY_TEST_SEEDS") ?? 2);
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"];

/** Makes the runs long enough for most signals to come while they write. */
function lengthen(desk) {
  const ranks = [0, 1, 2, 3].map((rank) => `${rank} compute 1e6\n${rank} barrier\n`.repeat(2500));
  desk.write("halo.trace", ranks.join(""));
  const workload = JSON.parse(desk.read("jobs.json"));
  workload.jobs = Array.from(
    { length: 2000 },
    (_, id) => ({ ...workload.jobs[id % workload.jobs.length], id, subtime: 1000 * id }),
  );
  desk.write("jobs.json", JSON.stringify(workload));
}

/** Whether what differs from the whole result tells so. Without `isOrderly`, it was cut anywhere. */
function showsPartial(name, left, whole, isOrderly) {
  const [text = ""] = Object.values(left), [wholeText] = Object.values(whole);
  if (Object.values(left).every((each) => each === "")) return true;
  switch (name) {
    case "batch":
      return "out_partial" in left;
    case "record":
      return !left["trace.txt"];
    case "decisions":
      return wholeText.startsWith(text) && (text.endsWith("\n") || !isOrderly);
    case "paje":
      return isOrderly ? text.includes("\n# Partial") : wholeText.startsWith(text);
    case "perfetto":
      return isOrderly ? JSON.parse(text).otherData.partial : wholeText.startsWith(text);
    default:
      return !isOrderly &&
        Object.entries(left).every(([file, each]) => !each || each === whole[file]);
  }
}

/** Without the one file that holds times of the wall clock, and the drafts that KILL leaves. */
function results(desk, isOrderly = true) {
  const isKept = (name) =>
    name !== "out_schedule.csv" && (isOrderly || !name.endsWith(".unfinished"));
  return Object.fromEntries(Object.entries(desk.contents()).filter(([name]) => isKept(name)));
}

testWithBinary(
  "after a signal at any moment, a result is whole or shows that it is not",
  async () => {
    using desk = new Desk();
    lengthen(desk);
    for (const [position, [name, command]] of Object.entries(WRITERS).entries()) {
      desk.empty();
      const start = performance.now();
      await desk.succeed(command);
      const seconds = (performance.now() - start) / 1000, whole = results(desk);
      for (let seed = 0; seed < SEED_COUNT; seed++) {
        const random = new Random(100 * seed + position), signal = random.pick(SIGNALS);
        desk.empty();
        if (random.chance(0.5)) { for (const file in whole) desk.write(`to/${file}`, whole[file]); }
        const env = { PRONY_RUN_DIR: desk.path };
        await using prony = spawnProny(command.split(" "), { cwd: desk.path, env });
        await sleep(seconds * Math.sqrt(random.fraction()));
        prony.kill(signal);
        const outcome = await prony.finished, note = `${name}, seed ${seed}: ${outcome.stderr}`;
        const isOrderly = signal !== "SIGKILL", left = results(desk, isOrderly);
        if (outcome.status !== 0) assertEquals(outcome.signal, signal, note);
        // A run says nothing in its first and last instants.
        assertMatch(outcome.stderr, new RegExp(`^$|stopped by ${signal}|while unpacking`), note);
        if (JSON.stringify(left) === JSON.stringify(whole)) continue;
        assert(outcome.status !== 0 && showsPartial(name, left, whole, isOrderly), note);
        if (isOrderly && Object.keys(left).length > 0) assert(outcome.stderr !== "", note);
      }
    }
  },
);
