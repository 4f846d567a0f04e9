import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../../support/process.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { batch, DISTANT_MASTER, goodBatch, randomJobs, rowsOf, writeWorkload } from "./support.ts";

const ONE_JOB = [{ id: 0, subtime: 0, res: 1, seconds: 10, colour: "red" }];
const MINE = ["--hosts", "4", "--scheduler", "my plug-in é.ts"];

function folderWith(source: string): TemporaryFolder {
  const folder = new TemporaryFolder();
  writeWorkload(folder, ONE_JOB);
  folder.write(MINE[3], source);
  return folder;
}

testWithBinary("a built-in, its plug-in and its recording give the same jobs file", async () => {
  using folder = new TemporaryFolder();
  writeWorkload(folder, randomJobs(new Random(1), 200, 7));
  const machine = ["-p", folder.write("platform.xml", DISTANT_MASTER), "-m", "n8"];
  const jobsUnder = async (...args) => {
    await goodBatch(folder, ...machine, "--scheduler", ...args);
    return folder.read("out_jobs.csv");
  };
  const builtIn = await jobsUnder("fcfs", "--record-decisions", "fcfs.jsonl");
  assertEquals(builtIn.trim().split("\n").length, 201);
  assertEquals(await jobsUnder(inProject("fixtures/examples/fcfs.ts")), builtIn);
  assertEquals(await jobsUnder("fcfs.jsonl"), builtIn);
});

testWithBinary("a plug-in can kill, register, switch power, ask and take time", async () => {
  using folder = folderWith(`import { IdSet } from "prony";
    export default (cluster) => ({
      onSubmitted(job) {
        console.log(job.id, job.fields.colour, job.profile.delay, cluster.hosts[3].speed);
        job.profile.delay = 1;
        cluster.spend(1);
        cluster.start(this.job = job, [1]);
        cluster.setPstate(IdSet.range(3, 1), 1);
        cluster.callAt(5);
        console.log(cluster.freeHosts instanceof IdSet, \`\${cluster.freeHosts}\`);
      },
      onCall() {
        cluster.kill(this.job);
        cluster.registerProfile("mine", "rest", { type: "delay", delay: 6 });
        const rest = cluster.registerJob("mine", { id: "again", res: 2, profile: "rest" });
        cluster.setMetadata(rest, cluster.options.note);
        cluster.start(rest, [1], { mapping: [0, 0] });
        cluster.finishRegistration();
      },
      onKilled(kills) {
        console.log(kills[0].job === this.job, kills[0].progress.fraction, this.job.state);
      },
      onPstateChanged(hosts, pstate, date) {
        console.log(\`\${cluster.sleepingHosts}\`, cluster.hosts[3].pstates[pstate].kind, date);
        cluster.queryEnergy();
      },
      onEnergy: (joules) => console.log(joules),
      onEnd: () => console.log(\`\${cluster.freeHosts}\`),
    });`);
  const flags = ["-E", "--enable-dynamic-jobs", "--scheduler-option", "note=a=b"];
  const { stdout } = await goodBatch(folder, ...MINE, ...flags);
  // The job runs from 1 to 5 of its 10 s. Going to sleep takes 10 s, and all draw 100 W till then.
  assertEquals(stdout.trim().split("\n"), [
    "w0!0 red 10 1000000000",
    "true 0 2",
    "true 0.4 COMPLETED_KILLED",
    "3 sleep 11",
    "4400",
    "0-2",
  ]);
  const { job_id, finish_time, metadata } = rowsOf(folder, "out_jobs.csv")[1];
  assertEquals([job_id, +finish_time, metadata], ["again", 11, '"a=b"']);
});

const handler = (body) => `export default (cluster) => ({\n  onSubmitted(job) { ${body} },\n});`;

const FAULTS = [
  [handler("throw new Error('mine')"), "threw in onSubmitted at date 0:\nError: mine", ".ts:2:"],
  [handler("throw 7"), "threw in onSubmitted at date 0:\n7"],
  [handler("cluster.start(job.id)"), "cluster.start takes a job as", 'not "w0!0"', ".ts:2:"],
  [handler("cluster.start(job, '0-1')"), 'an IdSet or an array of ids, not "0-1"'],
  [handler("cluster.start(job, [0], { maping: [0] })"), 'did you mean "mapping"?'],
  [handler("cluster.callAt(NaN)"), "takes a finite date in seconds, not NaN"],
  [handler("job.hostCount = 2"), "Cannot set property hostCount"],
  [handler("cluster.freeHosts.size--"), "Cannot set property size"],
  ["export default () => ({ async decide() { throw 1; } });", "returned a promise in decide"],
  ["export default async () => ({});", "returned a promise in its default export"],
  ["export default () => ({ onSubmit() {} });", 'did you mean "onSubmitted"?'],
  ["export default () => {};", "returned undefined from its default export"],
  ["export const decide = 1;", "has no function as its default export"],
  ["export default (", "failed to load", ".ts:1:"],
  ["import './absent.ts';", "failed to load", "absent.ts"],
];

testWithBinary("a faulty plug-in exits 1 with its own stack and no crash file", async () => {
  for (const [source, ...expected] of FAULTS) {
    using folder = folderWith(source);
    const { status, stderr } = await batch(folder, ...MINE);
    assertEquals(status, 1, stderr);
    for (const text of expected) assertStringIncludes(stderr, text);
    assert(!/lib\/(batch|cli|kernel)\//.test(stderr), stderr);
    assert(!folder.list().some((name) => name.endsWith(".btr")));
  }
});

testWithBinary("a missing plug-in, or one that refuses its options, is bad usage", async () => {
  using folder = folderWith(`import { InputError } from "prony";
    export default () => { throw new InputError("Give me a depth"); };`);
  const { status, stderr } = await batch(folder, ...MINE);
  assertEquals([status, stderr.includes("Give me a depth")], [2, true]);
  assertEquals((await batch(folder, "--hosts", "4", "--scheduler", "absent.ts")).status, 2);
});

testWithBinary("the declarations accept the example and refuse a mistake", async () => {
  using folder = new TemporaryFolder();
  const cwd = folder.path;
  assertEquals((await runProny(["types"], { cwd })).status, 0);
  assertEquals(JSON.parse(folder.read("tsconfig.json")).compilerOptions.paths, {
    prony: ["./prony.d.ts"],
  });
  assert(!folder.read("prony.d.ts").includes("invariant"));
  folder.write("tsconfig.json", "{}");
  assertStringIncludes((await runProny(["types"], { cwd })).stdout, "Kept tsconfig.json");
  assertEquals(folder.read("tsconfig.json"), "{}");

  const example = Deno.readTextFileSync(inProject("fixtures/examples/fcfs.ts"));
  folder.write("good.ts", example);
  folder.write("bad.ts", example.replace("cluster.reject(job)", "cluster.reject(job.id)"));
  folder.write("deno.json", JSON.stringify({ imports: { prony: "./prony.d.ts" } }));
  const { stderr } = await run([Deno.execPath(), "check", "good.ts", "bad.ts"], {
    cwd,
    env: { NO_COLOR: "1" },
  });
  assertEquals(stderr.match(/TS\d+|\w+\.ts:\d+/g), ["TS2345", "bad.ts:8"]);
});

testWithBinary("what a plug-in throws in a timer or a promise is its own failure", async () => {
  const starts = "cluster.start(job);";
  const handler = (code) => `export default (cluster) => ({ onSubmitted(job) { ${code} } });`;
  for (
    const source of [
      handler(`setTimeout(fail); ${starts}`),
      handler(`Promise.resolve().then(fail); ${starts}`),
      handler("Promise.resolve().then(fail);"),
      `await new Promise(() => setTimeout(fail)); ${handler(starts)}`,
    ]
  ) {
    using folder = folderWith(`function fail() { throw new Error("too late"); }\n${source}`);
    const { status, stderr } = await batch(folder, ...MINE);
    assertEquals(status, 1, stderr);
    assertStringIncludes(stderr, "threw in a timer or a promise of its own:\nError: too late");
    assert(/at .*fail .*\.ts:1:/.test(stderr), stderr);
    assert(![...Deno.readDirSync(folder.path)].some(({ name }) => name.includes("crash")));
  }
});
