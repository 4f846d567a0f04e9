/** Past a limit, the binary refuses with status 2 and the place, in little time and memory. */

import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { run } from "../support/process.ts";
import { BINARY, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { samplesByReader, writeFiles } from "./samples.ts";

const CAPS = 'ulimit -t 20; ulimit -d 2000000; exec "$@"';
const DEEP = 100_000;

const platform = (body) =>
  `<platform version="4.1">\n<zone id="z" routing="Full">\n${body}\n</zone></platform>\n`;
const cluster = (radical, speed = "1Gf") =>
  `<cluster id="c" prefix="n" suffix="" radical="${radical}" speed="${speed}" bw="1GBps" lat="0s"/>`;
const JOB = '{"id": "a", "subtime": 0, "res": 1, "profile": "p"}';
const workload = (profiles, jobs = JOB) =>
  `{"nb_res": 1, "jobs": [\n${jobs}],\n"profiles": {${profiles}}}`;
const delay = (seconds) => `"p": {"type": "delay", "delay": ${seconds}}`;
const sequence = (name, step, repeat = 1) =>
  `"${name}": {"type": "composed", "repeat": ${repeat}, "seq": ["${step}"]}`;
/** Gzip members may follow each other, so 4 GiB are packed for the price of 16 MiB. */
const bomb = () => Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(2 ** 24, "x"))));

const GOOD = { "p.xml": platform(cluster("0-3")), t: "0 compute 1\n", w: workload(delay(1)) };
const REPLAY = "replay -p p.xml t", BATCH = "batch --hosts 4 -w w --scheduler fcfs";
const nested = "[".repeat(DEEP) + "]".repeat(DEEP);

/** What is wrong, the command, the files that differ from the good ones, and the place. */
const CASES = [
  ["a trillion hosts", REPLAY, { "p.xml": platform(cluster("0-999999999999")) }, "p.xml:3: "],
  ["two billion hosts", REPLAY, { "p.xml": platform(cluster("0-1999999999")) }, "p.xml:3: "],
  ["a speed next to 0", REPLAY, { "p.xml": platform(cluster("0-3", "5e-324f")) }, "p.xml:3: "],
  ["a speed of NaN", REPLAY, { "p.xml": platform(cluster("0-3", "NaN")) }, "p.xml:3: "],
  [
    "a host twice",
    REPLAY,
    { "p.xml": platform('<host id="a" speed="1f"/>\n'.repeat(2)) },
    "xml:4: ",
  ],
  ["deep XML", REPLAY, { "p.xml": platform("<zone>".repeat(DEEP)) }, "p.xml:3: "],
  ["--hosts of a trillion", BATCH.replace("4", "1000000000000"), {}, "--hosts: "],
  ["a batch run on 90 million", BATCH.replace("--hosts 4", "-p p.xml"), {
    "p.xml": platform(cluster("1-90000000")),
  }, "p.xml: Cannot schedule"],
  ["-n of a trillion", `${REPLAY} -n 1000000000000`, {}, "ranks"],
  ["a rank of a trillion", REPLAY, { t: "0 init\n1000000000000 init\n" }, "t:2: "],
  ["a negative size", REPLAY, { t: "1 recv 0 0 8\n0 send 1 0 -8\n" }, "t:2: "],
  ["a size of NaN", REPLAY, { t: "1 recv 0 0 8\n0 send 1 0 NaN\n" }, "t:2: "],
  ["a packed line of 4 GiB", `${REPLAY}.gz`, { "t.gz": bomb }, "t.gz:1: "],
  ["a packed workload of 4 GiB", BATCH.replace("-w w", "-w w.gz"), { "w.gz": bomb }, "w.gz: "],
  ["a packed timeline of 4 GiB", "report t.gz", { "t.gz": bomb }, "t.gz: "],
  [
    "profiles in each other",
    BATCH,
    { w: workload([sequence("p", "q"), sequence("q", "p")]) },
    "w:3: ",
  ],
  ["a trillion repeats", BATCH, { w: workload([delay(1), sequence("q", "p", 1e12)]) }, "w:3: "],
  ["a negative delay", BATCH, { w: workload(delay(-1)) }, "w:3: "],
  ["a date past the clock's end", BATCH, { w: workload(delay(1.7e308)) }, "the clock ends at"],
  ["a delay of NaN", BATCH, { w: workload(delay(NaN)) }, "w:3: "],
  ["a job twice", BATCH, { w: workload(delay(1), `${JOB},\n${JOB}`) }, "w:3: "],
  ["deep JSON", BATCH, { w: workload(delay(nested)) }, "w:3: "],
  ["deep JSON that never closes", BATCH, { w: workload(delay("[".repeat(DEEP))) }, "w:3: "],
  [
    "a deep campaign",
    "sweep c --dry-run",
    { c: `{"command": "batch",\n"args": ${nested}}` },
    "c:2: ",
  ],
];

for (const [what, line, files, place] of CASES) {
  testWithBinary(`a refusal is quick and has its place: ${what}`, async () => {
    using folder = new TemporaryFolder();
    const made = Object.entries(files).map(([name, it]) => [name, it === bomb ? bomb() : it]);
    writeFiles(folder.path, { ...GOOD, ...Object.fromEntries(made) });
    const command = ["sh", "-c", CAPS, "sh", BINARY, ...line.split(" ")];
    const { status, stderr } = await run(command, { cwd: folder.path });
    assertEquals(status, 2, stderr);
    assertStringIncludes(stderr, place);
    assert(stderr.length < 500, stderr);
  });
}

testWithBinary("control characters of an input are shown, and JSON keeps them", async () => {
  using folder = new TemporaryFolder();
  const host = (id) => platform(`<host id="${id}" speed="1f"/>`);
  writeFiles(folder.path, { ...GOOD, "p.xml": host("a\x9b2J"), hosts: "b\x1b[2J\x07\n" });
  const replay = (...flags) => runProny([...REPLAY.split(" "), ...flags], { cwd: folder.path });
  assertStringIncludes((await replay("--hostfile", "hosts")).stderr, "b\\u001b[2J\\u0007");
  const { stdout } = await replay("--json");
  assertStringIncludes(stdout, "a\\u009b2J");
  assertEquals(JSON.parse(stdout).ranks[0].host, "a\x9b2J");
});

testWithBinary("a recorded field may have the name of a method of every object", async () => {
  using folder = new TemporaryFolder();
  const [{ words, files, target }] = samplesByReader().get("recorded decisions");
  writeFiles(folder.path, {
    ...files,
    [target]: files[target].replace('"now"', '"toString":1,"now"'),
  });
  const { status, stderr } = await runProny(words, { cwd: folder.path });
  assertEquals(status, 3, stderr);
  assertStringIncludes(stderr, "recorded: 1\n  this run: missing");
});
