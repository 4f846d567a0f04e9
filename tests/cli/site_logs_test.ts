import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { gzipSync } from "node:zlib";
import { swf } from "../batch/logs/support.ts";
import { generatedLog } from "../support/generated_log.ts";
import { run } from "../support/process.ts";
import { BINARY, runProny, testWithBinary } from "../support/prony.ts";
import { BatchFolder } from "./batch_support.ts";

const FCFS = ["--scheduler", "fcfs"];
const SACCT = "JobID|User|Account|JobName|Submit|Start|Elapsed|Timelimit|NCPUS\n";

function cells(folder, name, ...columns) {
  return folder.rows(name).map((row) => columns.map((column) => row.split(",")[column]).join());
}

testWithBinary(
  "under its own policy a log gives its own waits, also gzipped or piped",
  async () => {
    using folder = new BatchFolder();
    const text = [...generatedLog(500, 7)].join("");
    folder.write("é log", text);
    folder.write("log.gz", gzipSync(text));
    await folder.succeed("-w", "é log", ...FCFS);
    assertEquals(
      cells(folder, "out_jobs.csv", 0, 11).sort(),
      folder.rows("out_log_waits.csv").sort(),
    );
    await folder.succeed("-w", "log.gz", ...FCFS, "-e", "packed");
    const piped = 'cat "é log" | "$0" batch -w /dev/stdin --scheduler fcfs -e piped';
    await run(["sh", "-c", piped, BINARY], { cwd: folder.path });
    for (const prefix of ["packed", "piped"]) {
      assertEquals(folder.read(`${prefix}_jobs.csv`), folder.read("out_jobs.csv"));
    }
    await folder.succeed("-w", "w.json", "--hosts", "1", ...FCFS);
    assert(!folder.list().includes("out_log_waits.csv"));
  },
);

testWithBinary(
  "a converted log gives the same job file, ties and large jobs included",
  async () => {
    using folder = new BatchFolder();
    const jobs = [{ id: 9, run: 60 }, { id: 10, run: 70 }, { id: 2, run: 0 }, { id: 11, given: 2 }];
    folder.write("log", swf("; MaxProcs: 1\n", ...jobs));
    const summary = await folder.succeed("-w", "log", ...FCFS);
    assertStringIncludes(summary, "1 larger than the machine");
    assertEquals(cells(folder, "out_jobs.csv", 0, 7, 10), [
      "11,REJECTED,",
      "9,COMPLETED_SUCCESSFULLY,60.000000",
      "10,COMPLETED_WALLTIME_REACHED,120.000000",
      "2,COMPLETED_SUCCESSFULLY,120.001000",
    ]);
    for (const name of ["log.json", "log.json.gz"]) {
      assertEquals(
        (await runProny(["convert", "log", "-o", name], { cwd: folder.path })).status,
        0,
      );
      await folder.succeed("-w", name, "--hosts", "1", ...FCFS, "-e", "json");
      assertEquals(folder.read("json_jobs.csv"), folder.read("out_jobs.csv"));
    }
    assertStringIncludes(
      await folder.succeed("-w", "log", "--hosts", "2", ...FCFS),
      "2 hosts, from --hosts",
    );
    assertStringIncludes(
      (await folder.run("-w", "log", ...FCFS, "-q")).stderr,
      "4 used (3 adjusted)",
    );
  },
);

testWithBinary("a conversion that fails leaves the earlier file and the log alone", async () => {
  using folder = new BatchFolder();
  folder.write("log", [...generatedLog(500)].join(""));
  const [before, names] = [folder.read("w.json"), folder.list()], cwd = folder.path;
  const limited = await run(["sh", "-c", 'ulimit -f 8; "$0" convert log -o w.json', BINARY], {
    cwd,
  });
  assertStringIncludes(limited.stderr, "Cannot write the workload");
  assertEquals([limited.status, folder.read("w.json"), folder.list()], [1, before, names]);
  const { status, stderr } = await runProny(["convert", "log", "-o", "log"], { cwd });
  assertEquals(status, 2);
  assertStringIncludes(stderr, "would overwrite this input");
});

testWithBinary("no name reaches an output, and the reader's zone changes nothing", async () => {
  using folder = new BatchFolder();
  // Clocks in Paris went forward between these two submissions.
  folder.write(
    "log",
    `${SACCT}1|secret|secret|secret|2024-03-31T01:00:00|2024-03-31T01:00:05|01:00|02:00|2\n` +
      "1.secret||secret|secret|2024-03-31T01:00:05|2024-03-31T01:00:05|01:00||2\n" +
      "secret|secret\n2|secret|secret|secret|2024-03-31T04:00:00|2024-03-31T04:00:00|01:00|02:00|1\n",
  );
  const options = { cwd: folder.path, env: { TZ: "Europe/Paris", LC_ALL: "fr_FR.UTF-8" } };
  const ran = await runProny(["batch", "-w", "log", ...FCFS], options);
  const converted = await runProny(["convert", "log", "-o", "out.json"], options);
  assertStringIncludes(ran.stderr, "log:4: ");
  assertEquals(cells(folder, "out_jobs.csv", 3), ["0.000000", "10800.000000"]);
  const files = folder.list().filter((name) => name.startsWith("out")).map((name) =>
    folder.read(name)
  );
  assert(!JSON.stringify([ran, converted, files]).includes("secret"));
});

testWithBinary("logs of successive days follow each other", async () => {
  using folder = new BatchFolder();
  for (const day of [1, 2]) {
    folder.write(
      `${day}`,
      `${SACCT}7|u|a|n|2024-03-0${day}T00:00:00|2024-03-0${day}T00:00:0${day}|01:00|02:00|1`,
    );
  }
  await folder.succeed("-w", "2", "-w", "1", ...FCFS);
  assertEquals(cells(folder, "out_jobs.csv", 1, 3), ["w1,0.000000", "w0,86400.000000"]);
  assertEquals(folder.rows("out_log_waits.csv"), ["7,2.000000,w0", "7,1.000000,w1"]);
});

testWithBinary(
  "a job in two exports counts once, and a clock change moves later logs",
  async () => {
    using folder = new BatchFolder();
    const header = "JobID|Submit|Start|End|Elapsed|NCPUS\n";
    const job = (id, start, end) =>
      `${id}|2025-03-30T${start}:00|2025-03-30T${start}:00|2025-03-30T${end}:00|01:00:00|1\n`;
    folder.write("a", header + job(1, "01:30", "03:30") + job(2, "04:00", "05:00"));
    folder.write("b", header + job(2, "04:00", "05:00") + job(3, "04:30", "05:30"));
    for (const [first, second] of ["ab", "ba"]) {
      assertStringIncludes(
        await folder.succeed("-w", first, "-w", second, ...FCFS),
        "1 the same as a row of an earlier log",
      );
      // Jobs 2 and 3 come 1.5 and 2 hours after job 1, and ran together.
      assertEquals(cells(folder, "out_jobs.csv", 0, 3, 11), [
        "1,0.000000,0.000000",
        "2,5400.000000,0.000000",
        "3,7200.000000,0.000000",
      ]);
    }
  },
);

testWithBinary("a log that shows no machine needs one to run, but not to be checked", async () => {
  using folder = new BatchFolder();
  folder.write("log", swf("", { wait: -1 }, { wait: -1 }));
  const { status, stderr } = await folder.run("-w", "log", ...FCFS);
  assertEquals([status, stderr.includes("add --hosts N")], [2, true]);
  assertStringIncludes(await folder.succeed("-w", "log", "--hosts", "1", ...FCFS), "2 succeeded");
  assertEquals((await runProny(["check", "log"], { cwd: folder.path })).status, 0);
});

testWithBinary("every command names the output of sacct --json", async () => {
  using folder = new BatchFolder();
  folder.write("s.json", '{"meta": {"plugin": {}}, "jobs": [{"job_id": 11}]}');
  for (const words of ["batch --hosts 8 --scheduler fcfs -w", "check", "convert -o out"]) {
    const { status, stderr } = await runProny([...words.split(" "), "s.json"], {
      cwd: folder.path,
    });
    assertEquals([status, /sacct --json.*--parsable2/.test(stderr)], [2, true], stderr);
  }
});
