import { assert, assertAlmostEquals, assertEquals, assertMatch, assertRejects } from "@std/assert";
import { calibrate, type CalibrateOptions, InputError, replay, route } from "../../lib/mod.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";

const SIZES = [0, ...Array.from({ length: 23 }, (_, power) => 2 ** power)];

/** In microseconds: 2 and 4 GB/s while eager, and from 16 KiB on, 9 and 10 GB/s. */
const twoProtocols = (bytes: number) => bytes < 16384 ? 2 + bytes / 4e3 : 9 + bytes / 1e4;

function rowsOf(row: (bytes: number, time: string) => string, timeOf = twoProtocols): string {
  return SIZES.map((bytes) => `${row(bytes, timeOf(bytes).toFixed(2))}\n`).join("");
}

function osuText(timeOf = twoProtocols): string {
  return "\n# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n" +
    rowsOf((bytes, time) => `${bytes}`.padEnd(10) + time.padStart(18), timeOf);
}

function imbSection(name: string, timeOf = twoProtocols): string {
  return `#------\n# Benchmarking ${name} \n# #processes = 2 \n#------\n` +
    "       #bytes #repetitions      t[usec]   Mbytes/sec\n" +
    rowsOf((bytes, time) => `   ${bytes}         1000         ${time}         1.00`, timeOf);
}

async function fit(folder: TemporaryFolder, text: string, more: Partial<CalibrateOptions> = {}) {
  const warnings: string[] = [], platform = folder.file("site.xml");
  const result = await calibrate({
    from: folder.write("times.txt", text),
    output: platform,
    ...more.topology === undefined && { hosts: 4 },
    ...more,
    onWarning: (message) => warnings.push(message),
  });
  const secondsOf = async (bytes: number, source = "node-0", destination = "node-1") =>
    (await route({ platform, source, destination, bytes, onWarning: assert.bind(0, false) })).time;
  return { ...result, platform, warnings, secondsOf };
}

function assertClose(actual: number, expected: number, share: number): void {
  assertAlmostEquals(actual, expected, share * expected);
}

Deno.test("the platform gives the measured times back, and those between and beyond", async () => {
  using folder = new TemporaryFolder();
  const { secondsOf, eagerBelowBytes, bandwidth, warnings } = await fit(folder, osuText());
  assertEquals([eagerBelowBytes, warnings], [16384, []]);
  assertClose(bandwidth, 1e10, 1e-3);
  for (const bytes of [...SIZES, 3000, 16383, 50_000, 1e9]) {
    assertClose(await secondsOf(bytes), twoProtocols(bytes) / 1e6, 0.005);
  }
});

Deno.test("the fitted times are the platform's, with some noise", async () => {
  using folder = new TemporaryFolder();
  for (let seed = 1; seed <= 4; seed++) {
    const random = new Random(seed);
    const noisy = (bytes: number) => twoProtocols(bytes) * (1 + random.integer(0, 7 * seed) / 100);
    const { sizes, secondsOf } = await fit(folder, osuText(noisy));
    for (const { bytes, fitted } of sizes) assertClose(await secondsOf(bytes), fitted, 1e-3);
  }
});

Deno.test("a step in the latency of small messages is not taken for a low bandwidth", async () => {
  using folder = new TemporaryFolder();
  const stairs = (bytes: number) => 2 + Math.min(2, Math.log2(bytes + 1) / 4) + bytes / 1e4;
  const { platform } = await fit(folder, osuText(stairs), { hosts: 101 });
  const lines = Array.from(
    { length: 100 },
    (_, at) => `0 irecv ${at + 1} 0 64\n${at + 1} send 0 0 64\n`,
  );
  const trace = folder.write("incast.trace", `${lines.join("")}0 waitall\n`);
  // The 8000 bytes take 0.8 us at the peak rate, and 16 us at a twentieth of it.
  assert(replay({ platform, trace }).makespan < (4 + 16) / 1e6);
});

Deno.test("IMB's output and a job's labelled log give what the plain table does", async () => {
  using folder = new TemporaryFolder();
  const { sizes } = await fit(folder, osuText()), slow = (bytes: number) => 50 + bytes;
  const bandwidths = "# OSU MPI Bandwidth Test v7.5\n# Size  Bandwidth (MB/s)\n1   2.50\n";
  const forms = [
    `# PingPong\n${imbSection("PingPing", slow)}${imbSection("PingPong")}${imbSection("Bcast")}`,
    `${imbSection("PingPong")}\n# All processes entering MPI_Finalize\n\n8 2\n`,
    `${bandwidths}${osuText()}${bandwidths}`,
    osuText().replace(/^/gm, " 0: "),
    osuText().replace(/^/gm, "[1,0]<stdout>:").replaceAll("\n", "\r\n"),
    osuText().replace(/(\.\d\d)$/gm, "$1      Pass"),
    osuText().replace("\n64 ", "\n[n1:77] 1 more process has sent help message\n64 "),
  ];
  for (const text of forms) assertEquals((await fit(folder, text)).sizes, sizes);
});

Deno.test("a table that is cut, doubled or of another benchmark is refused", async () => {
  using folder = new TemporaryFolder();
  const cases: [string, string][] = [
    [osuText().slice(0, -3), "times.txt:28: This row gives no size and time"],
    [osuText().replace("2.00", "2,00"), "times.txt:5: This row"],
    [osuText().split("\n8192")[0]!, "the table has 14 from 0 to 4096"],
    [osuText() + osuText(), "times.txt:30: This is a second ping-pong, after that of line 2"],
    [`${osuText()}# Datatype: MPI_INT.\n4   2.00\n`, "times.txt:30: The sizes start again"],
    [osuText().replace("MPI Latency", "MPI Allreduce Latency"), "There is no table"],
    ["# prony ping-pong, version 2\n", "Cannot read version 2"],
  ];
  for (const [text, message] of cases) {
    await assertRejects(() => fit(folder, text), InputError, message);
  }
  assertEquals(folder.list(), ["times.txt"]);
});

Deno.test("times that noise or a shared core has spoilt give no platform", async () => {
  using folder = new TemporaryFolder();
  const own = Deno.readTextFileSync(inProject("fixtures/calibration/ping-pong-1.txt"));
  const cases: [string, string][] = [
    [osuText((bytes) => bytes === 8 ? 90 : twoProtocols(bytes)), "% at 8 bytes, which took 90"],
    [osuText((bytes) => 4000 + twoProtocols(bytes)), "the ranks waited for a core"],
    [own.replace("times: 0.02", "times: 0.3"), "varied by 30.0%"],
    [own.replace("peer (s): 2e-8", "peer (s): 4e-7"), "with no peer took 400"],
    ["# OSU MPI Latency Test v7.5\n", "the table has no sizes"],
  ];
  for (const [text, message] of cases) {
    await assertRejects(() => fit(folder, text), InputError, message);
  }
  assertEquals(folder.list(), ["times.txt"]);
});

Deno.test("version 1 of prony's own table gives the overheads and the way within a host", async () => {
  using folder = new TemporaryFolder();
  const text = Deno.readTextFileSync(inProject("fixtures/calibration/ping-pong-1.txt"));
  const { platform, secondsOf, cores, eagerBelowBytes, warnings } = await fit(folder, text);
  assertEquals([cores, eagerBelowBytes, warnings], [32, 12289, []]);
  assertClose(await secondsOf(0), 1.5e-6, 0.01);
  assertClose(await secondsOf(12288), 3.96e-6, 0.01);
  assertClose(await secondsOf(12289), 5.02e-6, 0.01);
  // The envelope's 16 bytes go at 8 GB/s, times the small messages' factor of 5/12.
  assertClose(await secondsOf(0, "node-0", "node-0"), 0.4e-6 + 4.8e-9, 0.001);
  assertClose(await secondsOf(2 ** 22, "node-0", "node-0"), 2 ** 22 / 8e9, 0.01);
  const trace = folder.write("burst.trace", "0 send 1 0 8 6\n1 recv 0 0 8 6\n".repeat(100));
  assertClose(replay({ platform, trace }).ranks[0]!.finish, 100 * 0.2e-6, 1e-6);
  for (const [bytes, seconds] of [[0, 1.8e-6], [12288, 4.749e-6], [2 ** 20, 95.95e-6]]) {
    const swap = `0 sendRecv ${bytes} 1 ${bytes} 1 6 6\n1 sendRecv ${bytes} 0 ${bytes} 0 6 6\n`;
    assertClose(replay({ platform, trace: folder.write("swap", swap) }).makespan, seconds!, 0.002);
  }
  assertMatch(folder.read("site.xml"), /coll-selector" value="mpich"/);
});

const TOPOLOGY = `# Two leaves under two spines
SwitchName=a Nodes=a[1-4]
switchname=b  Nodes="b[1-2],\\
b[3-4],a4" LinkSpeed=100
SwitchName=spine1 Switches=a,b
SwitchName=spine2 Switches=a,b # the same
`;

Deno.test("a topology's uplinks are shared, as thinly as it is oversubscribed", async () => {
  using folder = new TemporaryFolder();
  const topology = folder.write("topology.conf", TOPOLOGY);
  const lines = [0, 1, 2, 3].map((at) =>
    `${at} send ${at + 4} 0 1e10 6\n${at + 4} recv ${at} 0 1e10 6\n`
  );
  const trace = folder.write("across.trace", lines.join(""));
  for (const oversubscription of [1, 2, 4]) {
    const { platform, hosts, secondsOf } = await fit(folder, osuText(), {
      topology,
      oversubscription,
    });
    assertEquals(hosts, 8);
    assertClose(await secondsOf(0, "a1", "a4"), 2e-6, 0.005);
    assertClose(await secondsOf(0, "a1", "b1"), 2.2e-6, 0.005);
    assertClose(replay({ platform, trace }).makespan, oversubscription, 1e-3);
  }
});

Deno.test("a faulty topology is refused by its line, and one of islands gets a warning", async () => {
  using folder = new TemporaryFolder();
  const fitOn = (text: string) =>
    fit(folder, osuText(), { topology: folder.write("t.conf", text) });
  const cases: [string, string][] = [
    [`${TOPOLOGY}SwitchName=a Nodes=c1`, 't.conf:7: Switch "a" is defined at'],
    [`${TOPOLOGY}SwitchName=top Switches=spine3`, 't.conf:7: No switch is named "spine3"'],
    ["SwitchName=a Switches=b\nSwitchName=b Switches=a", 't.conf:2: Switch "a" is below itself'],
    ["BlockName=b1 Nodes=n[1-4]", 't.conf:1: Cannot read "BlockName"'],
    ["SwitchName=a Nodes=n[1-4", "t.conf:1: Cannot read the host list"],
    ["SwitchName=a", "t.conf:1: A switch needs"],
    ["# none", "There is no switch"],
  ];
  for (const [text, message] of cases) await assertRejects(() => fitOn(text), InputError, message);
  const { warnings, secondsOf } = await fitOn("SwitchName=a Nodes=x&<y,z\nSwitchName=b Nodes=b1");
  assertMatch(warnings.join(), /No switch reaches every node/);
  assertClose(await secondsOf(0, "x&<y", "z"), 2e-6, 0.005);
});

Deno.test("options that contradict each other are refused before anything is launched", async () => {
  using folder = new TemporaryFolder();
  const launcher = `touch ${folder.file("launched")}`, output = folder.file("site.xml");
  const from = folder.write("times.txt", osuText());
  const cases: [Partial<CalibrateOptions>, string][] = [
    [{ hosts: 2 }, 'Give either "launcher"'],
    [{ launcher, from, hosts: 2 }, 'Give either "launcher"'],
    [{ launcher }, 'Give either "hosts"'],
    [{ launcher, hosts: 2, oversubscription: 2 }, '"oversubscription" is that of'],
    [{ launcher, topology: folder.file("absent") }, "absent"],
    [{ from, hosts: 2, output: from }, "would overwrite this input"],
  ];
  for (const [options, message] of cases) {
    await assertRejects(() => calibrate({ output, ...options }), InputError, message);
  }
  assertEquals(folder.list(), ["times.txt"]);
});
