import { assertEquals, assertStringIncludes } from "@std/assert";
import { runProny, testWithBinary } from "../support/prony.ts";
import { AnswersFolder } from "./answers_support.ts";
import { PLATFORM as TWO_HOSTS } from "./batch_support.ts";

const PAIR = "0 compute 1e3\n0 send 1 0 125 0\n1 recv 0 0 125 0\n";
const SWF_ROW = (id: number, size: number) =>
  `${id} 0 0 10 ${size} -1 -1 ${size} 20 -1 1 1 1 1 1 1 -1 -1\n`;

function workload(...jobs: object[]): string {
  const lines = jobs.map((job, id) =>
    JSON.stringify({ id, subtime: 0, res: 1, profile: "p", ...job })
  );
  return `{"nb_res":2,"profiles":{"p":{"type":"delay","delay":1}},"jobs":[\n${lines.join(",\n")}]}`;
}

/** Where the faults of these files are said to be. */
async function faultsOf(files: Record<string, string>, names = Object.keys(files)) {
  using folder = new AnswersFolder(files);
  const { status, stderr } = await folder.run("check", ...names);
  assertEquals(status, 2, stderr);
  return stderr.match(/^\S+:\d+(?=: )/gm)?.join(" ");
}

testWithBinary("each kind is told by its content, and described", async () => {
  const files = {
    1: PAIR,
    2: workload({}, { res: 2, subtime: 7 }),
    3: `<adag><job id="x" runtime="1"/><job id="y" runtime="1"/><child ref="y"><parent ref="x"/></child></adag>`,
    4: `{"type":"machine_unavailable","resources":"1","timestamp":3}\n`,
    5: `; MaxProcs: 2\n${SWF_ROW(1, 2)}`,
    6: "JobID|Submit|Start|Elapsed|Timelimit|NCPUS|State\n" +
      "1|2024-01-01T00:00:00|2024-01-01T00:00:05|00:01:00|00:10:00|2|COMPLETED\n",
    7: "r0\nr1\n",
    8: "\uFEFF# mine\r\na:2\r\nb\r\n",
    9: TWO_HOSTS,
  };
  using folder = new AnswersFolder({ ...files, r0: "0 barrier\n", r1: "1 barrier\n" });
  const text = await folder.succeed("check", ...Object.keys(files));
  assertEquals(
    text.match(/^\d: .*/gm).join(),
    "9: platform,8: hostfile,1: trace,2: workload,3: workflow,4: events,5: log,6: log,7: trace list",
  );
  for (
    const words of [
      "3 with 1 core at 1 flop/s",
      "3 on 2 hosts",
      "1 outside collectives, 1 kB",
      "1 host of 9, 1 with more ranks than cores",
      "0 s to 7 s",
      "2, of which 1 can start at once",
      "No fault in 9 files.",
    ]
  ) assertStringIncludes(text, words);
});

testWithBinary("every fault of a platform is listed, and none that follows from one", async () => {
  const platform = `<platform version="4.1"><zone id="site" routing="Full">
    <host id="a" speed="fast" core="0"/>
    <host id="b" sped="1f"/>
    <host id="c" speed="1f"/><host id="d" speed="1f"/>
    <host id="c" speed="1f"/>
    <link id="l1" bandwidth="1GB" latency="3 weeks"/>
    <lnk id="l2" bandwidth="1GBps"/>
    <route src="a" dst="c"><link_ctn id="l1"/></route>
    <route src="b" dst="c"><link_ctn id="l1"/></route>
    <route src="a" dst="d"><link_ctn id="l2"/></route>
    <route src="c" dst="d"><link_ctn id="l22"/></route>
    <route src="d" dst="d"><link_cnt id="l1"/></route>
    <route src="c" dst="a"><link_ctn id="l1"/></route>
  </zone></platform>`;
  assertEquals(await faultsOf({ x: platform }), "x:2 x:2 x:3 x:5 x:6 x:6 x:7 x:11 x:12 x:13");
  const cluster = `<platform version="4.1"><zone id="site" routing="Full">
    <cluster id="c" prefix="n" radical="9-x" speed="1f" bw="1Bps" lat="soon"/>
    <zone id="z" routing="Ful"><host id="h" speed="1f"/></zone>
    <link id="l" bandwidth="1Bps"/>
    <zoneRoute src="c" dst="z" gw_src="nc_router" gw_dst="h"><link_ctn id="l"/></zoneRoute>
  </zone></platform>`;
  assertEquals(await faultsOf({ x: cluster, h: "n1\n" }), "x:2 x:2 x:3");
});

testWithBinary("every faulty line of a trace, a list and a hostfile is listed", async () => {
  const trace =
    "zero init\n0 send 1 0 8\n0 compute 1,5\n1 recieve 0 0 8 2\n1 send 7 0 8 2\n0 sleep\n";
  assertEquals(await faultsOf({ t: trace }), "t:1 t:3 t:4 t:5 t:6");
  const ranks = { r0: "0 init\n0 nap\n0 compute x\n0 finalize\n", r1: "1 compute -1\n" };
  assertEquals(await faultsOf({ l: "r0\nr1\n", ...ranks }, ["l"]), "r0:2 r0:3 r1:1");
  assertEquals(await faultsOf({ l: "gone\nr0\nlost\n", ...ranks }, ["l"]), "l:1 l:3");
  assertEquals(await faultsOf({ h: "a\nnobody\nb:0\n" }, ["h", "p.xml"]), "h:2 h:3");
});

testWithBinary("messages and collectives without a partner are found", async () => {
  assertEquals(
    await faultsOf({ t: "0 send 1 5 8 2\n1 recv 0 6 8 2\n0 barrier\n1 finalize\n" }),
    "t:1 t:2 t:4",
  );
  const wild = "0 send 2 1 8 2\n1 send 2 2 8 2\n2 recv -555 -444 8 2\n";
  assertEquals(await faultsOf({ t: wild }), "t:2");
  using folder = new AnswersFolder({ t: `${wild}2 recv -555 -444 8 2\n` });
  await folder.succeed("check", "t");
});

testWithBinary("files are checked against the platform", async () => {
  const files = {
    w: workload({ res: 2 }, { res: 3 }, { subtime: "noon" }),
    s: `; MaxProcs: 9\n${SWF_ROW(1, 2)}${SWF_ROW(2, 3)}3 0 0 x\n${SWF_ROW(4, 1)}`,
    e: `{"type":"machine_unavailable","resources":"1-2","timestamp":3}\n`,
    x: TWO_HOSTS,
  };
  assertEquals(await faultsOf(files), "w:3 w:4 s:3 s:4 e:1");
  // No route joins a and b, which is said at their zone.
  assertEquals(await faultsOf({ t: PAIR }, ["t", "p.xml"]), "p.xml:1");
});

testWithBinary("check refuses what batch refuses, in the same words", async () => {
  const talk = workload({ res: 2 }).replace(
    '"delay","delay":1',
    '"parallel_homogeneous","cpu":1,"com":1',
  );
  const split = (routing: string, join: string) =>
    `<platform version="4.1"><zone id="site" routing="Full">
      <cluster id="c" prefix="n" suffix="" radical="0-1" speed="1f" bw="1Bps" lat="0s" router_id="r"/>
      <zone id="front" routing="${routing}"><host id="master_host" speed="1f"/></zone>
      <link id="l" bandwidth="1Bps"/>${join}
    </zone></platform>`;
  const join =
    '<zoneRoute src="c" dst="front" gw_src="r" gw_dst="master_host"><link_ctn id="l"/></zoneRoute>';
  for (
    const [x, cause, ...flags] of [
      [split("None", join), 'No route from "master_host" to "master_host"'],
      [split("Full", ""), 'No route from "n0" to "master_host"'],
      [TWO_HOSTS.replace(/<route src="a" dst="b">.*/, ""), 'No route from "a" to "b"'],
      [TWO_HOSTS.replace('"b" speed="1f"', '"b" speed="0f"'), '"b" has a speed of 0'],
      [TWO_HOSTS.replaceAll("master_host", "boss"), "No host is the master"],
      [TWO_HOSTS.replace("100:100:200", "many"), "wattage_per_state", "-E"],
    ]
  ) {
    using folder = new AnswersFolder({ x, w: talk });
    const ran = await folder.run("batch", "-p", "x", "-w", "w", "--scheduler", "fcfs", ...flags);
    const checked = await folder.run("check", "x", "w", ...flags);
    assertEquals([ran.status, checked.status], [2, 2], cause);
    assertStringIncludes(ran.stderr, cause);
    assertStringIncludes(checked.stderr, ran.stderr.split("\n")[0]);
  }
  using folder = new AnswersFolder({ x: TWO_HOSTS.replaceAll("master_host", "boss"), w: talk });
  await folder.succeed("check", "x", "w", "-m", "boss");
});

testWithBinary("check finds a collective's missing route, and a deadlock", async () => {
  assertEquals(await faultsOf({ t: "0 barrier\n1 barrier\n" }, ["t", "p.xml"]), "p.xml:1");
  const t = "0 recv 1 0 8 2\n0 send 1 0 8 2\n1 recv 0 0 8 2\n1 send 0 0 8 2\n";
  using folder = new AnswersFolder({ t, x: TWO_HOSTS });
  const { status, stderr } = await folder.run("check", "t", "x");
  assertEquals(status, 2);
  assertStringIncludes(stderr.toLowerCase(), "deadlock");
});

testWithBinary("a flood of faults is cut short", async () => {
  using folder = new AnswersFolder({ t: "0 nap\n".repeat(20_000) });
  const { status, stderr } = await folder.run("check", "t");
  assertEquals([status, stderr.match(/^t:\d+/gm).length], [2, 10]);
  assertStringIncludes(stderr, "t: 9990 more not listed, and reading stopped there");
});

testWithBinary(
  "what cannot be read is a fault, and the other files are still checked",
  async () => {
    using folder = new AnswersFolder({
      empty: "",
      prose: "Dear reader,\nthis is no input.\n",
      binary: "\0\x01",
    });
    const { status, stdout, stderr } = await folder.run(
      "check",
      "gone",
      ".",
      "empty",
      "prose",
      "binary",
      "p.xml",
    );
    assertEquals(status, 2);
    assertStringIncludes(stdout, "p.xml: platform\n");
    assertStringIncludes(stderr, "Found 5 faults in 5 of 6 files.");
  },
);

testWithBinary("a pipe is checked under its own name", async () => {
  const { status, stderr } = await runProny(["check", "/dev/stdin"], { stdin: `${PAIR}1 nap\n` });
  assertEquals([status, stderr.split(": ")[0]], [2, "/dev/stdin:4"]);
});
