/** Reads a workflow in Pegasus's DAX format: tasks, and which must wait for which. */

import { resolve } from "@std/path";
import { InputError, type OnFault, type Place, stopAtFault, suggestion } from "../../base/mod.ts";
import { readInputText } from "../../base/io/mod.ts";
import { parseXml, type XmlElement } from "../../base/formats/mod.ts";
import { createWorkload } from "./dynamic.ts";
import { isAmount, isCount, LARGEST_COUNT, shown } from "./fields.ts";
import type { Workflow, WorkflowTask } from "./model.ts";

/** What Batsim adds to a task's run time to make its walltime. */
const WALLTIME_MARGIN_SECONDS = 10;
const MOST_LISTED = 10;

type Report = (causeAndFix: string, place: Place) => void;

interface DaxTask extends WorkflowTask {
  readonly id: string;
  readonly element: XmlElement;
  readonly parents: Set<DaxTask>;
  parentCount: number;
  readonly children: DaxTask[];
}

export function readWorkflow(
  path: string,
  name: string,
  startDate: number,
  onFault: OnFault = stopAtFault,
): Workflow {
  const report: Report = (causeAndFix, place) => onFault(new InputError(causeAndFix, place));
  const root = parseXml(readInputText(path, "workflow"), path);
  if (root.name !== "adag") {
    report(`The outermost tag is <${root.name}>: give a DAX file, with <adag>`, root.place);
  }
  const tasksById = new Map<string, DaxTask>();
  for (const element of root.children) {
    if (element.name === "dax" || element.name === "dag") {
      report(
        `Cannot run the sub-workflow in <${element.name}>: write its jobs here`,
        element.place,
      );
    }
    if (element.name !== "job") continue;
    const task = readTask(element, name, report);
    if (tasksById.has(task.id)) {
      report(
        `Task ${shown(task.id)} has the id of an earlier one: give each its own`,
        element.place,
      );
    } else tasksById.set(task.id, task);
  }
  linkTasks(root, tasksById, report);
  const tasks = [...tasksById.values()];
  const roots = tasks.filter((task) => task.parentCount === 0).sort((one, other) =>
    one.id < other.id ? -1 : 1
  );
  checkForCycle(tasks, roots, report);
  const workload = { ...createWorkload(name), file: resolve(path) };
  return { workload, startDate, roots, taskCount: tasks.length };
}

function readTask(element: XmlElement, workflowName: string, report: Report): DaxTask {
  const { id = "", runtime = "", num_procs = "1" } = element.attributes;
  const refuse = (attribute: string, wanted: string) => {
    const value = element.attributes[attribute];
    const found = value === undefined ? `no ${attribute}` : `${attribute}=${shown(value)}`;
    report(`This <job> has ${found}: give ${wanted}`, element.placeOf(attribute));
  };
  const seconds = Number(runtime), hostCount = Number(num_procs);
  if (id === "") refuse("id", "a name");
  if (runtime.trim() === "" || !isAmount(seconds)) {
    refuse("runtime", "a number of seconds from 0 up");
  }
  if (!isCount(hostCount, 1)) {
    refuse("num_procs", `a whole number from 1 to ${LARGEST_COUNT}`);
  }
  const json = { type: "delay", delay: seconds };
  return {
    id,
    element,
    profile: { kind: "delay", seconds, name: `${workflowName}_${id}`, returnCode: 0, json },
    hostCount,
    walltimeSeconds: seconds + WALLTIME_MARGIN_SECONDS,
    parents: new Set(),
    parentCount: 0,
    children: [],
  };
}

function linkTasks(
  root: XmlElement,
  tasksById: ReadonlyMap<string, DaxTask>,
  report: Report,
): void {
  const find = (element: XmlElement) => {
    const { ref = "" } = element.attributes, task = tasksById.get(ref);
    if (task !== undefined) return task;
    const advice = suggestion(ref, [...tasksById.keys()]) || ": give the id of a <job> as its ref";
    report(
      `This <${element.name}> names the unknown task ${shown(ref)}${advice}`,
      element.placeOf("ref"),
    );
  };
  for (const element of root.children.filter(({ name }) => name === "child")) {
    const child = find(element);
    for (const parent of element.children.filter(({ name }) => name === "parent").map(find)) {
      if (child === undefined || parent === undefined || child.parents.has(parent)) continue;
      child.parentCount = child.parents.add(parent).size;
      parent.children.push(child);
    }
  }
}

function checkForCycle(
  tasks: readonly DaxTask[],
  roots: readonly DaxTask[],
  report: Report,
): void {
  const waitCounts = new Map(tasks.map((task) => [task, task.parentCount]));
  const ready = [...roots];
  for (const task of ready) {
    waitCounts.delete(task);
    for (const child of task.children) {
      waitCounts.set(child, waitCounts.get(child)! - 1);
      if (waitCounts.get(child) === 0) ready.push(child);
    }
  }
  // Each task that is left has a parent that is left, so a walk up from any of them comes round.
  let [task] = waitCounts.keys();
  if (task === undefined) return;
  const walk = new Set<DaxTask>();
  while (!walk.has(task)) {
    walk.add(task);
    task = [...task.parents].find((parent) => waitCounts.has(parent))!;
  }
  const walked = [...walk];
  const ids = walked.slice(walked.indexOf(task)).map(({ id }) => shown(id));
  if (ids.length > MOST_LISTED) ids.splice(MOST_LISTED, Infinity, "...");
  const cycle = [...ids, ids[0]].join(" waits for ");
  report(`The tasks form a cycle, in which ${cycle}: remove one <parent>`, task.element.place);
}
