import { assertEquals, assertStringIncludes } from "@std/assert";
import { writeInputs } from "../mpi/slow_cluster.ts";
import { fromSource, TemporaryFolder } from "../support/prony.ts";

const WORKLOAD = JSON.stringify({
  nb_res: 2,
  jobs: [{ id: 1, subtime: 0, res: 2, profile: "traced" }],
  profiles: { traced: { type: "smpi", trace: "trace.txt" } },
});

const COMMANDS = [
  "replay -p platform.xml --json trace.txt",
  "check trace.txt",
  "check jobs.json",
  "batch --hosts 2 -w jobs.json --scheduler fcfs",
];

for (const command of COMMANDS) {
  Deno.test(`"${command}" stops at what a trace has lost, until flags settle it`, async () => {
    using folder = new TemporaryFolder();
    writeInputs(folder, ["comm_split; barrier; send 1 99 0", "barrier; recv 0 99 0"]);
    folder.write("jobs.json", WORKLOAD);
    const run = (...flags: string[]) =>
      fromSource.run([...command.split(" "), ...flags], { cwd: folder.path });
    const [assume, dialect] = ["--assume=collectives:world", "--dialect=2018"];
    for (const [flag, message] of [[dialect, "trace.txt:1: After"], [assume, "trace.txt:3: No"]]) {
      const { status, stderr } = await run(flag);
      assertEquals(status, 2);
      assertStringIncludes(stderr, message);
    }
    const { status, stdout } = await run(assume, dialect);
    assertEquals(status, 0);
    if (command.endsWith("trace.txt")) assertStringIncludes(stdout, "taken to span all ranks");
  });
}
