import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { assertLines, BATCH, REPLAY, Stage } from "../inspect/debugger/stage.ts";
import { inProject, testWithBinary } from "../support/prony.ts";

const BRIEFLY = ["--brake-timeout", "0"];
const example = (name: string) => inProject("fixtures/examples", name);

const RUNS = {
  replay: {
    words: ["replay", "-p", example("fat-tree.xml"), "--paje", "t.paje", example("halo.trace")],
    files: ["t.paje"],
    date: "0.003",
  },
  batch: {
    words: ["batch", "-p", example("batch-cluster.xml"), "-w", example("jobs.json")]
      .concat("--scheduler", "easy"),
    files: ["out_jobs.csv", "out_machine_states.csv"],
    date: "20000",
  },
};

for (const [name, { words, files, date }] of Object.entries(RUNS)) {
  testWithBinary(`a ${name} that was paused and looked at gives the same bytes`, async () => {
    using stage = new Stage();
    const results = ({ stdout }) => [stdout, ...files.map((file) => stage.read(file))];
    const expected = results(await stage.start(words).finished);
    await using run = await stage.braked([...words, "--brake-at", date, "--brake-at-event", "40"]);
    const looks = ["events all", "flows", "links", "event 7", "flows"];
    const { status, stdout } = await stage.attach(run, ...looks, "continue", ...looks, "release");
    assertEquals(status, 0);
    assertLines(
      stdout,
      /before event 40,/,
      /before event 47,/,
      "(prony) continue",
      /^At the brake/,
    );
    assertEquals(results(await run.finished), expected);
  });
}

testWithBinary("a date brakes before the first event at or after it", async () => {
  using stage = new Stage();
  const position = async (...flags) =>
    /braked before event (\d+), at (\S+) s/
      .exec((await stage.start([...BATCH, ...BRIEFLY, ...flags]).finished).stderr)
      .slice(1).map(Number);
  // Nothing happens between the submission at 20 s and the end of the first job at 100 s.
  const [number, date] = await position("--brake-at", "20.5");
  assertEquals(date, 100);
  assertEquals(await position("--brake-at", "100"), [number, 100]);
  assertEquals(await position("--brake-at-event", `${number}`), [number, 100]);
  assertEquals(await position("--brake-at-event", `${number - 1}`), [number - 1, 20]);
  assertEquals(stage.brakeFiles(), []);
});

testWithBinary("a run that ends first says so, and its last event can be braked", async () => {
  using stage = new Stage();
  const { status, stderr } = await stage.start(REPLAY, { PRONY_BRAKE_AT: "1e3" }).finished;
  assertEquals(status, 0);
  const count = Number(/ended before the brake at 1000 s: it had (\d+) events/.exec(stderr)[1]);
  const at = async (event) =>
    (await stage.start([...REPLAY, ...BRIEFLY], { PRONY_BRAKE_AT_EVENT: `${event}` }).finished)
      .stderr;
  assertStringIncludes(await at(count), `braked before event ${count},`);
  assertStringIncludes(await at(count + 1), `ended before the brake at event ${count + 1}:`);
});

testWithBinary("the run creates its brake file, but never through a link", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...REPLAY, "--brake-at", "1", "--crash-dir", "new/%j"]);
  Deno.removeSync(stage.file("new", "local", `prony-${run.pid},${Deno.hostname()}.brake`));
  assertEquals((await run.finished).status, 0);

  Deno.symlinkSync("target", stage.file("link"));
  const { stderr } = await stage.start([
    ...REPLAY,
    "--brake-at",
    "1",
    "--brake",
    "link",
    ...BRIEFLY,
  ]).finished;
  assertLines(stderr, /cannot create the brake file "link"/, /remove the file: ".*\/prony-runs-/);
  assert(!stage.list().includes("target"));
});

testWithBinary("a bad brake point is refused", async () => {
  using stage = new Stage();
  for (
    const flag of ["--brake-at=soon", "--brake-at=-1", "--brake-at-event=0", "--brake-at-event=1.5"]
  ) {
    const { status, stderr } = await stage.start([...REPLAY, flag]).finished;
    assertEquals([status, stderr.split(":")[0]], [2, flag.split("=")[0]]);
  }
});
