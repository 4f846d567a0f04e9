/** For each reader, commands that work on our fixtures. */

import { basename, dirname, join } from "@std/path";
import { gunzipSync } from "node:zlib";
import { InputError } from "../../lib/base/errors.ts";
import { readInputText } from "../../lib/base/io/input.ts";
import { readTextTree } from "../../lib/base/io/text_tree.ts";
import { readBatchOptions } from "../../lib/batch/flags.ts";
import { OutputFiles } from "../../lib/batch/output/files.ts";
import { Results } from "../../lib/batch/output/results.ts";
import { parseJson } from "../../lib/batch/protocol/fields.ts";
import { ProtocolError } from "../../lib/batch/protocol/protocol_error.ts";
import { decodeReply } from "../../lib/batch/batsim4/codec/replies.ts";
import * as zmtp from "../../lib/batch/protocol/zmtp.ts";
import { readBatchInputs } from "../../lib/batch/inputs.ts";
import { BatchSimulation } from "../../lib/batch/simulation.ts";
import { TimedDecider } from "../../lib/batch/timed_decider.ts";
import { writeStdout } from "../../lib/cli/format/output.ts";
import { drive } from "../../lib/kernel/driver.ts";
import { Sources } from "../../lib/report/sources.ts";
import { inProject } from "../support/prony.ts";

export interface Sample {
  readonly reader: string;
  /** What follows `prony`. */
  readonly words: readonly string[];
  readonly files: Readonly<Record<string, string | Uint8Array>>;
  /** The one of the files that the reader reads. */
  readonly target: string;
  /** Stands in for the command where that needs a socket or the bundler. */
  readonly run?: (args, diagnostics) => unknown;
}

const LARGEST_SAMPLE_BYTES = 12_000;
const SCHEDULERS = ["easy", "fcfs", "conservative", "filler", "easy-classic"];

const fixture = (path: string) => Deno.readTextFileSync(inProject("fixtures", path));
const treeOf = (path: string) => Object.fromEntries(readTextTree(inProject("fixtures", path)));
const namesIn = (path: string) =>
  [...Deno.readDirSync(inProject("fixtures", path))].map(({ name }) => name).sort();

export function writeFiles(folder: string, files: Sample["files"]): void {
  for (const [name, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(folder, name)), { recursive: true });
    Deno.writeFileSync(join(folder, name), bytesOf(content));
  }
}

export function bytesOf(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

export function samplesByReader(): Map<string, Sample[]> {
  const all = [
    ...replaySamples(),
    ...batchSamples(),
    ...profileSamples(),
    ...siteSamples(),
    ...otherSamples(),
  ];
  return Map.groupBy(all, ({ reader }) => reader);
}

function* replaySamples(): Generator<Sample> {
  for (const name of namesIn("conformance/replay/cases")) {
    const folder = `conformance/replay/cases/${name}`;
    const { "case.json": json, ...files } = treeOf(folder);
    if (Object.values(files).join("").length > LARGEST_SAMPLE_BYTES) continue;
    const { args } = JSON.parse(json), platform = args[args.indexOf("-p") + 1];
    files["platform.xml"] = fixture(join(folder, platform));
    const words = ["replay", ...args.map((word) => word === platform ? "platform.xml" : word)];
    if (name.length % 2 === 0) words.push("--explain", "--sanitize", "--perfetto", "out.json");
    for (const target of Object.keys(files)) {
      if (target === "platform.xml" && !name.startsWith("topo")) continue;
      const reader = { "platform.xml": "platform", hosts: "hostfile" }[target] ??
        (/^\s*(#|\d+\s)/.test(files[target]) ? "trace" : "trace list");
      yield { reader, words, files, target };
    }
    const settings = args.filter((word) => word.startsWith("--cfg="));
    if (settings.length === 0) continue;
    yield {
      reader: "--cfg",
      words: words.filter((word) => !settings.includes(word)),
      files: { ...files, settings: settings.map((word) => `${word.slice(6)}\n`).join("") },
      target: "settings",
      run: replayWithSettings,
    };
  }
}

async function replayWithSettings(args, diagnostics) {
  const settings = readInputText("settings", "settings").split("\n").filter((line) => line);
  const values = (name) => name === "cfg" ? settings : args.values(name);
  const { command } = await import("../../lib/cli/commands/replay.ts");
  await command.run(Object.assign(Object.create(args), { values }), diagnostics);
}

function* batchSamples(): Generator<Sample> {
  const kit = treeOf("conformance/batch");
  const traces = Object.keys(kit).filter((path) => path.startsWith("workloads/traces/"));
  for (const [index, name] of namesIn("conformance/batch/cases").entries()) {
    const { args } = JSON.parse(kit[`cases/${name}/case.json`]);
    const paths = args.filter((word) => word in kit);
    if (paths.some((path) => kit[path].length > LARGEST_SAMPLE_BYTES / 2)) continue;
    const used = traces.filter((path) =>
      paths.some((it) => kit[it].includes(path.split("/")[2] + "/"))
    );
    const files = Object.fromEntries([...paths, ...used].map((path) => [path, kit[path]]));
    const transcript = kit[`cases/${name}/transcript.jsonl`];
    // A policy that plans refuses a workload without walltimes.
    const hasWalltimes = paths.some((path) => kit[path].includes('"walltime"'));
    const schedulers = hasWalltimes ? SCHEDULERS : ["fcfs", "filler"];
    const words = ["batch", ...args, "--scheduler", schedulers[index % schedulers.length]];
    const replies = transcript?.trimEnd().split("\n")
      .map((line) => `${JSON.stringify(JSON.parse(line).reply)}\n`).join("");
    const scripted = { words, files: { ...files, replies }, run: batchWithReplies };
    for (const target of Object.keys(files)) {
      const reader =
        { xml: "batch platform", json: "workload", dax: "DAX" }[target.split(".")[1]] ??
          (target.startsWith("events") ? "events" : "trace of a job");
      yield { reader, words, files, target };
      if (replies) yield { ...scripted, reader, target };
    }
    if (replies) yield { ...scripted, reader: "replies", target: "replies" };
    if (!args.includes("-E") && index % 8 !== 0) continue;
    const tables = Object.fromEntries(
      Object.keys(kit).filter((path) => path.startsWith(`cases/${name}/out_`))
        .map((path) => [basename(path).replace("out", "run"), kit[path]]),
    );
    for (const target of Object.keys(tables)) {
      const words = ["report", "run"];
      yield { reader: "result table", words, files: tables, target, run: readResults };
    }
  }
}

function* profileSamples(): Generator<Sample> {
  const platform = `<platform version="4.1">
<cluster id="c" prefix="n" suffix="" radical="0-4" speed="1Gf" bw="1MBps" lat="1ms" speed_file="speed"/>
<trace id="b" file="bandwidth"/><trace_connect kind="BANDWIDTH" trace="b" element="c_link_1"/>
<trace id="l" periodicity="3">0.5 0.002\n2 0</trace>
<trace_connect kind="LATENCY" trace="l" element="c_link_2"/>
<trace id="s" file="state"/><trace_connect trace="s" element="n2"/>
</platform>`;
  const files = {
    "platform.xml": platform,
    speed: "# a load\n0 1\n0.5 0.25\n0.75 0\nPERIODICITY 1\n",
    bandwidth: "1 5e5\n2.5 2e6\nLOOPAFTER 0.5\n",
    state: "9 0\n10 1\n",
    trace: [0, 1, 2].map((rank) => `${rank} compute 1e9\n${rank} alltoall 1e5 1e5\n`).join(""),
    "jobs.json": fixture("recordings/three-jobs.json"),
  };
  const batch = "batch -p platform.xml -w jobs.json -m n0 --scheduler fcfs --requeue";
  for (const line of ["replay -p platform.xml trace", batch]) {
    for (const target of ["platform.xml", "speed", "bandwidth", "state"]) {
      yield { reader: "profile", words: line.split(" "), files, target };
    }
  }
}

function* siteSamples(): Generator<Sample> {
  const changes = "--load 1.5 --max-walltime 1 --add-nodes all=+1";
  for (const name of ["site-1", "sites/preemption"]) {
    const files = treeOf(name);
    files["sacct.txt"] = `${files["sacct.txt"].split("\n", 12).join("\n").trimEnd()}\n`;
    for (const target of Object.keys(files)) {
      for (const line of ["batch --site .", `batch --site . ${changes}`, "check ."]) {
        yield { reader: "site", words: line.split(" "), files, target };
      }
    }
    for (const scheduler of ["easy", "slurm"]) {
      const words = ["batch", "-w", "sacct.txt", "--scheduler", scheduler];
      yield { reader: "sacct", words, files, target: "sacct.txt" };
    }
  }
}

/** A scheduler that gives its replies whatever it is asked. */
async function batchWithReplies(args, diagnostics) {
  const lines = readInputText("replies", "replies").split("\n").filter((line) => line);
  const decide = ({ now }) =>
    asInput(() => decodeReply(parseJson(lines.shift() ?? `{"now":${now},"events":[]}`)));
  const { world, scenario } = readBatchInputs(readBatchOptions(args), diagnostics);
  const wanted = { energy: args.has("energy"), machineStates: true, scheduleTrace: true };
  const results = new Results(world, scenario), decider = new TimedDecider({ decide }, () => {});
  const simulation = new BatchSimulation(world, scenario, decider, results);
  results.open(new OutputFiles("out", wanted, (it) => it));
  let hasFailed = true;
  try {
    await drive(simulation, diagnostics);
    hasFailed = false;
  } finally {
    decider.end();
    results.close(hasFailed, decider);
  }
}

function asInput(read) {
  try {
    return read();
  } catch (error) {
    throw error instanceof ProtocolError ? new InputError(error.message) : error;
  }
}

/** Prints what the page would get. There NaN means "no value", so only infinities are spelt out. */
function readResults(args) {
  const sources = new Sources();
  sources.add(args.operands[0]);
  const spell = (_, value) => value === Infinity || value === -Infinity ? `${value}` : value;
  writeStdout(JSON.stringify(sources, spell));
}

function readFrames() {
  let bytes = Deno.readFileSync("frames");
  asInput(() => {
    if (!zmtp.hasGreeting(bytes)) return;
    bytes = bytes.subarray(zmtp.GREETING_BYTES);
    for (let frame, count = 0; typeof (frame = zmtp.parseFrame(bytes)) !== "number"; count++) {
      if (count === 0) zmtp.checkReady(frame);
      else if (frame.isCommand) zmtp.pongCommand(zmtp.parseCommand(frame.body));
      bytes = bytes.subarray(frame.sizeBytes);
    }
  });
}

function* otherSamples(): Generator<Sample> {
  const one = (reader, line, target, content, files = {}, run = undefined) => (
    { reader, words: line.split(" "), files: { [target]: content, ...files }, target, run }
  );
  const jobs = { "three-jobs.json": fixture("recordings/three-jobs.json") };
  const swf = `${fixture("examples/site.swf").split("\n").slice(0, 24).join("\n")}\n`;
  const logs = { SWF: swf, sacct: fixture("readers/sacct.txt") };
  for (const [reader, log] of Object.entries(logs)) {
    yield one(reader, "batch -w log --scheduler easy", "log", log);
    yield one(reader, "batch -w log --scheduler fcfs --host-unit node --allow-overrun", "log", log);
    yield one(reader, "convert log -o out.json", "log", log);
  }
  const times = fixture("calibration/ping-pong-1.txt");
  yield one("ping-pong", "calibrate --from times --hosts 2 -o out.xml", "times", times);
  const switches =
    "SwitchName=a Nodes=n[01-04]\nSwitchName=b Nodes=m1,m2\nSwitchName=c Switches=a,b\n";
  const fabric = "calibrate --from times --topology switches -o out.xml";
  yield one("topology", fabric, "switches", switches, { times });
  const recording = fixture("recordings/three-jobs-v1.jsonl");
  const playback = "batch --hosts 4 -w three-jobs.json --scheduler saved.jsonl";
  yield one("recorded decisions", playback, "saved.jsonl", recording, jobs);
  const ranks = { ...treeOf("recordings/features-v1"), "flat.xml": fixture("examples/flat.xml") };
  for (const target of ["trace.txt", "rank-0.txt", "rank-2.txt"]) {
    for (const line of ["replay -p flat.xml --explain --sanitize .", "check ."]) {
      yield one("MPI recording", line, target, ranks[target], ranks);
    }
  }
  const campaign = fixture("readers/campaign.json");
  yield one("campaign", "sweep campaign.json --dry-run", "campaign.json", campaign, jobs);
  const timeline = fixture("readers/timeline.paje"), sweep = fixture("readers/results.csv");
  yield one("Paje", "report run.paje", "run.paje", timeline, {}, readResults);
  yield one("sweep table", "report results.csv", "results.csv", sweep, {}, readResults);
  const flight = gunzipSync(Deno.readFileSync(inProject("fixtures/diagnostics/format-1.rec.gz")));
  for (const flag of ["", " --json"]) {
    yield one("crash file", `crashes a.btr${flag}`, "a.btr", fixture("diagnostics/format-1.btr"));
    yield one("crash log", `crashes job.log${flag}`, "job.log", fixture("readers/crashes.log"));
    yield one("flight recording", `crashes a.rec${flag}`, "a.rec", new Uint8Array(flight));
  }
  const frames = "\x04\x19\x05READY\x0bSocket-Type\0\0\0\x03REP\x04\x09\x04PING\0\x01ab" +
    "\x01\0\0\x02{}\x01\0\x02\0\0\0\0\0\0\0\x02{}";
  const stream = Uint8Array.of(...zmtp.greeting(), ...bytesOf(frames));
  yield one("ZMTP", "batch", "frames", stream, {}, readFrames);
  for (const name of ["batch-cluster.xml", "dragonfly.xml", "halo.trace", "jobs.json"]) {
    yield one("check", `check ${name}`, name, fixture(`examples/${name}`));
  }
  for (const name of ["nested.xml", "floyd.xml"]) {
    yield one("check", `check ${name}`, name, fixture(`conformance/replay/platforms/${name}`));
  }
}
