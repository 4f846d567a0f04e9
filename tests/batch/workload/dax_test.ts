import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { readWorkflow } from "../../../lib/batch/workload/dax.ts";
import { workflowJob } from "../../../lib/batch/workload/dynamic.ts";
import { TemporaryFolder } from "../../support/prony.ts";

function read(...lines) {
  using folder = new TemporaryFolder();
  return readWorkflow(folder.write("w.dax", ["<adag>", ...lines, "</adag>"].join("\n")), "wf0", 0);
}

const job = (id) => `<job id="${id}" runtime="2"/>`;
const edge = (parent, child) => `<child ref="${child}"><parent ref="${parent}"/></child>`;
const names = (tasks) => tasks.map(({ profile }) => profile.name);

Deno.test("roots come in text order, children in file order, and an edge counts once", () => {
  const { roots, taskCount } = read(
    ...["r2", "r10", "a", "b"].map(job),
    edge("r10", "b"),
    edge("r10", "a"),
    edge("r10", "b"),
    edge("r2", "a"),
  );
  assertEquals([taskCount, names(roots), names(roots[0].children)], [4, ["wf0_r10", "wf0_r2"], [
    "wf0_b",
    "wf0_a",
  ]]);
  assertEquals(roots[0].children.map(({ parentCount }) => parentCount), [1, 2]);
});

Deno.test("a task becomes a delay job with ten seconds to spare", () => {
  const workflow = read('<job id="a" runtime="2.5" num_procs="3"/>');
  const { json, profile } = workflowJob(workflow, workflow.roots[0], 4, 7);
  assertEquals(json, { id: "wf0!4", subtime: 7, walltime: 12.5, res: 3, profile: "wf0_a" });
  assertEquals(profile.json, { type: "delay", delay: 2.5 });
});

Deno.test("a faulty workflow is refused with its line", () => {
  for (
    const [lines, message] of [
      [
        [job("z"), job("a"), job("b"), edge("a", "z"), edge("a", "b"), edge("b", "a")],
        ':3: The tasks form a cycle, in which "a" waits for "b" waits for "a"',
      ],
      [[job("a"), edge("a", "a")], '"a" waits for "a"'],
      [
        [job("task1"), edge("tsak1", "task1")],
        ':3: This <parent> names the unknown task "tsak1", did you mean "task1"?',
      ],
      [[job("a"), job("a")], ':3: Task "a" has the id of an earlier one'],
      [['<job id="a"/>'], ":2: This <job> has no runtime"],
      [['<job id="a" runtime="-1"/>'], 'runtime="-1"'],
      [['<job id="a" runtime="1" num_procs="two"/>'], 'num_procs="two"'],
    ]
  ) assertThrows(() => read(...lines), InputError, message);
});
