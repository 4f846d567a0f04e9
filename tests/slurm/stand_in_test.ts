/** What a real Slurm is too slow to show, or shows only with accounting, from scripts in its place. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { run, Running } from "../support/process.ts";
import { testWithBinary } from "../support/prony.ts";
import { Study } from "./study.ts";

/** It keeps each array's options as a line of `submitted`, and runs nothing. */
const SBATCH = `echo "$*" >> submitted; wc -l < submitted`;
const FIND_LAST_INDEX = `for word; do [[ $word == --array=* ]] && last=\${word#*0-}; done`;

class Site extends Study {
  constructor(runCount: number) {
    super({ "--hosts": Array.from({ length: runCount }, (_, at) => 32 + at) });
    this.script("sbatch", SBATCH);
    this.script("squeue", "cat queue");
    this.script("scontrol", "echo 'MaxArraySize            = 1001'");
    this.write("queue", "");
  }

  script(name: string, body: string): void {
    this.write(`bin/${name}`, `#!/bin/bash\ncd ${this.path}\n${body}\n`, 0o755);
  }

  call(command: string[], variables = {}) {
    return run(command, { env: { PATH: `${this.file("bin")}:/usr/bin:/bin`, ...variables } });
  }

  submit(...flags: string[]) {
    return this.call(this.sweep("--on", "slurm", "--detach", ...flags));
  }

  /** The value of that option of `sbatch` in each submission. */
  submitted(option: string): string[] {
    return this.read("submitted").match(new RegExp(`(?<=--${option}=)\\S+`, "g")) ?? [];
  }

  /** The states of the first array's tasks. */
  showQueue(...states: string[]): void {
    const [name] = this.submitted("job-name");
    this.write("queue", states.map((state, index) => `${name}|${index}|${state}|None\n`).join(""));
  }

  inArray(name: string): string {
    return `study/slurm/${this.submitted("job-name")[0]}/${name}`;
  }
}

testWithBinary("The queue tells how tasks ended, and only those are submitted again", async () => {
  using site = new Site(8);
  await site.submit();
  const ended = ["TIMEOUT", "NODE_FAIL", "CANCELLED", "OUT_OF_MEMORY", "PREEMPTED", "FAILED"];
  site.showQueue(...ended, "SUSPENDED", "A_STATE_OF_THE_FUTURE");
  assertEquals((await site.call(site.visit("--collect"))).status, 1);
  assertEquals(site.statuses(), [
    ...["task timeout", "node lost", "cancelled", "task out of memory", "preempted", "task failed"],
    ...["pending", "pending"],
  ]);
  await site.submit();
  assertEquals(site.submitted("array"), ["0-7", "0-5"]);
});

testWithBinary("The logs tell how tasks ended once Slurm has forgotten them", async () => {
  using site = new Site(6);
  await site.submit();
  const stepd = (cause: string) =>
    `slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00${cause} ***\n` +
    "prony: the task ended with status 143\n";
  [
    stepd(" DUE TO TIME LIMIT"),
    stepd(""),
    stepd(" DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS"),
    "",
    "line 4: /home/ada/prony: No such file or directory\nprony: the task ended with status 127\n",
  ].forEach((log, index) => site.write(site.inArray(`${index}.log`), log));
  const { stdout } = await site.call(site.visit("--collect"));
  assertEquals(
    site.statuses(),
    ["task timeout", "cancelled", "node lost", "node lost", "task failed", "cancelled"],
  );
  assertStringIncludes(stdout, "/home/ada/prony: No such file or directory");
});

testWithBinary("A packed task that times out keeps the runs that it finished", async () => {
  using site = new Site(4);
  await site.submit("--pack", "2", "--jobs", "1");
  assertEquals(site.submitted("array"), ["0-1%1"]);
  const task = ["bash", site.file(site.inArray("task.sh"))];
  assertEquals((await site.call(task, { SLURM_ARRAY_TASK_ID: "0" })).status, 0);
  site.showQueue("TIMEOUT", "TIMEOUT");
  await site.call(site.visit("--collect"));
  assertEquals(site.statuses(), ["ok", "ok", "task timeout", "task timeout"]);
  // It must not touch runs that may be another task's by now.
  assertEquals((await site.call(task, { SLURM_ARRAY_TASK_ID: "1" })).status, 1);
});

testWithBinary("A limit on submitted jobs is shown, and the rest follow as tasks end", async () => {
  using site = new Site(5);
  site.script("scontrol", "echo 'SchedulerParameters     = bf_continue,max_array_tasks=4'");
  // Two tasks may wait, and they have ended by the time that anyone looks.
  site.script("squeue", "echo 0 > waiting");
  site.script(
    "sbatch",
    `${FIND_LAST_INDEX}
    echo "$*" >> offered
    if (($(< waiting) + last + 1 > 2)); then echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1; fi
    echo $(($(< waiting) + last + 1)) > waiting
    for ((task = 0; task <= last; task++)); do SLURM_ARRAY_TASK_ID=$task bash "\${!#}" >&2; done
    ${SBATCH}`,
  );
  site.write("waiting", "0");
  const { status, stderr } = await site.call(site.sweep("--on", "slurm"));
  assertEquals(status, 0, stderr);
  assertStringIncludes(stderr, "sbatch: error: QOSMaxSubmitJobPerUserLimit");
  assertStringIncludes(site.read("offered").split("\n")[0]!, "--array=0-3 ");
  assertEquals(site.submitted("array"), ["0-1", "0-1", "0-0"]);
  assertEquals(site.statuses(), Array(5).fill("ok"));
});

const SLEEPING = "sbatch: error: Slurm job queue full, sleeping and retrying";

for (
  const refuse of [
    `echo "sbatch: error: Batch job submission failed: MaxJobCount limit reached" >&2; exit 1`,
    `echo "${SLEEPING}" >&2; exec sleep 1000`,
  ]
) {
  testWithBinary(`A full queue takes what fits, and the rest later: ${refuse}`, async () => {
    using site = new Site(4);
    // Two tasks fit, and they still count at the first look after their end.
    site.script(
      "sbatch",
      `${FIND_LAST_INDEX}
      echo "$*" >> offered
      if (($(wc -l < offered) == 7)); then echo 0 > kept; fi
      if (($(< kept) + last + 1 > 2)); then ${refuse}; fi
      echo $(($(< kept) + last + 1)) > kept
      for ((task = 0; task <= last; task++)); do SLURM_ARRAY_TASK_ID=$task bash "\${!#}" >&2; done
      ${SBATCH}`,
    );
    site.write("kept", "0");
    const { status, stderr } = await site.call(site.sweep("--on", "slurm"));
    assertEquals(status, 0, stderr);
    assertStringIncludes(stderr, /"(.*?)"/.exec(refuse)![1]!);
    assertEquals(site.submitted("array"), ["0-1", "0-1"]);
    assertEquals(site.statuses(), Array(4).fill("ok"));
  });
}

testWithBinary(
  "When not one task fits, sbatch retries, and its words are shown meanwhile",
  async () => {
    using site = new Site(1);
    site.script(
      "sbatch",
      `echo "${SLEEPING}" >&2; until [[ -e room ]]; do sleep 0.05; done; ${SBATCH}`,
    );
    const env = { PATH: `${site.file("bin")}:/usr/bin:/bin` };
    await using running = new Running(site.sweep("--on", "slurm", "--detach"), { env });
    await running.waitFor(SLEEPING);
    site.write("room", "");
    const { status, stderr } = await running.finished;
    assertEquals([status, stderr, site.submitted("array")], [0, `${SLEEPING}\n`, ["0-0"]]);
  },
);

testWithBinary("A job whose id never came back is found by its name, or forgotten", async () => {
  for (const wasTaken of [true, false]) {
    using site = new Site(1);
    site.script("sbatch", `echo "$*" >> submitted; kill -KILL $PPID`);
    assertEquals((await site.submit()).signal, "SIGKILL");
    if (wasTaken) site.showQueue("PENDING");
    site.script("sbatch", SBATCH);
    assertEquals((await site.submit()).status, 0);
    assertEquals(site.submitted("array").length, wasTaken ? 1 : 2);
  }
});

testWithBinary("No task is taken for gone while Slurm does not answer", async () => {
  using site = new Site(1);
  await site.submit();
  site.script("squeue", "echo 'Unable to contact slurm controller' >&2; exit 1");
  const { status, stderr } = await site.submit();
  assertEquals([status, site.submitted("array"), site.statuses()], [1, ["0-0"], ["pending"]]);
  assertStringIncludes(stderr, "Unable to contact slurm controller");
});

testWithBinary("A run whose input has changed waits for its old task to end", async () => {
  using site = new Site(1);
  await site.submit();
  site.showQueue("RUNNING");
  site.write("jobs.json", `${site.read("jobs.json")}\n`);
  assertStringIncludes((await site.submit()).stderr, "1 run cannot be submitted until");
  site.showQueue("COMPLETED");
  await site.submit();
  assertEquals(site.submitted("array"), ["0-0", "0-0"]);
});

testWithBinary("Misused flags for Slurm are refused with their fix", async () => {
  using site = new Site(1);
  for (
    const [flags, words] of [
      [["--partition", "short"], "add --on slurm"],
      [["--on", "slurm", "--sbatch", "--out=x"], "sbatch's --output"],
      [["--on", "slurm", "--sbatch", "-C"], "one long option"],
      [["--status", "--cancel"], "keep one"],
      [["--status"], "Found no sweep here"],
    ] as const
  ) {
    const { status, stderr } = await site.call(site.sweep(...flags));
    assertEquals(status, 2);
    assertStringIncludes(stderr, words);
  }
});
