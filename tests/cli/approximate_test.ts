import { assert, assertAlmostEquals, assertEquals, assertMatch } from "@std/assert";
import { testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { AnswersFolder } from "./answers_support.ts";

const RANKS = 48;
const FLAT = `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-${RANKS - 1}"
  speed="1Gf" bw="1GBps" lat="1us"/></platform>`;
const PROGRAM = "export default (sim) => { sim.spawn('a', 'n0', (a) => a.sleep(2)); };";

function alltoallv() {
  const random = new Random(1), row = () => Array.from({ length: RANKS }, size);
  const size = () => Math.round(random.magnitude(1e3, 1e6));
  const sizes = Array.from({ length: RANKS }, row);
  const counts = (list) => `${list.reduce((sum, one) => sum + one)} ${list.join(" ")}`;
  return sizes.map((sent, rank) =>
    `${rank} alltoallv ${counts(sent)} ${counts(sizes.map((other) => other[rank]))} 6 6\n`
  ).join("");
}

testWithBinary("an approximate replay is near the exact one, and says what it is", async () => {
  using folder = new AnswersFolder({ "flat.xml": FLAT, t: alltoallv() });
  const replay = (...more) => folder.succeed("replay", "-p", "flat.xml", "t", ...more);
  const exact = JSON.parse(await replay("--json"));
  const rough = JSON.parse(await replay("--json", "--approximate", "--figures", "f.json"));
  assert(rough.makespan !== exact.makespan);
  assertAlmostEquals(rough.makespan, exact.makespan, exact.makespan / 100);
  assertEquals([exact.approximate, rough.approximate], [undefined, true]);
  assertEquals(JSON.parse(folder.read("f.json")).approximate, 1);
  assertMatch(await replay("--approximate"), /^makespan .* \(approximate\)\n/);
});

testWithBinary("an approximate run says what it is, also in a sweep", async () => {
  const campaign = {
    command: "run",
    args: ["-p", "flat.xml", "a.ts"],
    matrix: { "--approximate": [false, true] },
  };
  using folder = new AnswersFolder({
    "flat.xml": FLAT,
    "a.ts": PROGRAM,
    "c.json": JSON.stringify(campaign),
  });
  const run = (...more) =>
    folder.succeed("run", "-p", "flat.xml", "--approximate", ...more, "a.ts");
  assertMatch(await run(), /^makespan +2\.0+ s \(approximate\)\n/);
  assertEquals(JSON.parse(await run("--json")).approximate, true);
  assertMatch(await run("--explore", "2"), /\(approximate\)\n/);
  await folder.succeed("sweep", "c.json", "-o", "out");
  const rows = folder.read("out/results.csv").trim().split(/\r?\n/);
  assertEquals(rows.map((row) => row.split(",").at(-1)), ["approximate", "", "1"]);
});
