/** Logs that are given with no machine. One with partitions or GPUs gets a site inferred. */

import { labelledLines, type Warn } from "../../../base/mod.ts";
import { accountOfRows, warnAboutLog } from "../../logs/account.ts";
import type { Row } from "../../logs/model.ts";
import { expandNodeList } from "../../logs/sacct_values.ts";
import type { SiteLog } from "../../logs/site_log.ts";
import { workloadOfRows } from "../../logs/workload.ts";
import type { BatchOptions } from "../../options.ts";
import { chooseScheduler } from "../../schedulers/choice.ts";
import { type Demand, ONE_CORE } from "../../workload/demand.ts";
import { BatchWorkloads, type JobSource } from "../../workloads.ts";
import { assembleSite } from "../assemble.ts";
import { configurationOf, type ConfSource, confSourceOf } from "../conf/read.ts";
import { describeMachine } from "../description.ts";
import { gpusOf } from "../jobs/demand.ts";
import { Requests, type Shape } from "../jobs/requests.ts";
import { Overrides } from "../overrides.ts";
import { inferNodes, type InferredNode, type Use } from "./nodes.ts";
import { Processors } from "./processors.ts";

/** For the jobs of a log that names no partition. */
const ONLY_PARTITION = "main";

export function readWithoutMachine(
  options: BatchOptions,
  warn: Warn,
  isTranscribed: boolean,
): JobSource {
  const requests: Requests[] = [];
  const listenerOf = (at: number) => requests[at] = new Requests(false);
  const pooled = new BatchWorkloads(options, warn, isTranscribed, listenerOf), { logs } = pooled;
  // Batsim's protocol has no word for a partition.
  const kind = chooseScheduler(options), isPlugIn = kind === "plug-in";
  const isDivided = (log: SiteLog, at: number) =>
    !log.machine.isStated &&
    (log.partitions.size > 1 ||
      requests[at]!.byLine.values().some(({ shape }) => gpusIn(shape) > 0));
  if (!(isPlugIn || kind === "built-in") || !logs.some(isDivided)) return pooled;

  const usesByLog = logs.map((log, at) => usesOf(log, logs, requests[at]!));
  const uses = usesByLog.flat(), overrides = new Overrides(options.set ?? []);
  const source = confOf(logs[0]!.file, inferNodes(uses, logs[0]!.hostUnit === "node"));
  const ofNodes = configurationOf(source, overrides, options.addNodes);
  const processors = options.scheduler === "slurm" ? undefined : new Processors(ofNodes);
  const configuration = processors?.configuration ?? ofNodes,
    hostCount = configuration.nodes.length;
  const demands = new Map<string, Demand>();
  const workloads = logs.map(({ file }, at) => {
    const rows = usesByLog[at]!
      .map((use) => ({ ...use.row, ...processors?.sizeOf(use) ?? sizeOnNodes(use, demands) }));
    return workloadOfRows(rows, 0, { name: `w${at}`, file, hostCount });
  });
  const { calendar } = pooled;
  const parts = { source: source.file, configuration, overrides, workloads, calendar };
  const site = assembleSite(parts, options, warn);
  const [[, size] = [], ...partitions] = describeMachine(ofNodes);
  const evidence = uses.every(({ nodeNames }) => nodeNames.length > 0) ? "node lists and " : "";
  const lines = [
    ...logs.flatMap((log) => [["log", `${log.file} (${log.format})`], ...accountOfRows(log)]),
    ["machine", `${size}, from the log's ${evidence}peak use`],
    ...partitions,
    ["a host is", processors && logs[0]!.hostUnit === "processor" ? "a processor" : "a node"],
    ...isPlugIn ? [["  noted", "it is for the plug-in to keep each job in its partition"]] : [],
  ];
  const account = (_: number, isQuiet: boolean) => {
    for (const log of logs) warnAboutLog(log, isQuiet, warn);
    return isQuiet ? "" : `${labelledLines(lines, 18)}\n`;
  };
  return { workloads, hostCount, site, calendar, hasLog: true, account };
}

function usesOf(log: SiteLog, logs: readonly SiteLog[], { byLine }: Requests): Use[] {
  const origin = log.calendarStart === undefined ? 0 : log.startAmong(logs);
  const lists = new Map<string, string[]>();
  return log.rows.map((row) => {
    const request = byLine.get(row.line), shape = request?.shape;
    const nodeNames = lists.getOrInsertComputed(request?.job.nodeList ?? "", expandNodeList);
    const partition = row.submission?.partition?.split(",")[0] ?? ONLY_PARTITION;
    const submission = row.submission?.partition === partition
      ? row.submission
      : { ...row.submission, partition };
    const isWhole = log.hostUnit === "node";
    return {
      row: { ...row, submitDate: row.submitDate - origin, submission },
      partition,
      nodeNames,
      nodeCount: isWhole ? row.hostCount : nodeNames.length || (shape?.given.nodes ?? 0),
      gpus: shape && !isWhole ? gpusIn(shape) : 0,
    };
  });
}

/** Those that a job was given or, if the site does not account for them, those that it asked for. */
function gpusIn(shape: Shape): number {
  const { gpus, nodes, cpus } = shape.given, count = nodes || 1;
  if (gpus > 0) return gpus;
  const { gpusPerHost = 0, gpusPerTask = 0 } = gpusOf(shape, count, count);
  return gpusPerHost * count + gpusPerTask * cpus / (Number(shape.options["cpus-per-task"]) || 1);
}

function sizeOnNodes(
  { row: { hostCount: tasks }, nodeCount, gpus }: Use,
  demands: Map<string, Demand>,
): Pick<Row, "hostCount" | "demand"> {
  const count = Math.min(tasks, nodeCount || (gpus > 0 ? 1 : 0));
  const demand = demands.getOrInsertComputed(`${tasks} ${count} ${gpus}`, () => ({
    ...ONE_CORE,
    tasks,
    ...count > 0 && { minHosts: count, maxHosts: count, gpusPerHost: Math.ceil(gpus / count) },
  }));
  return { hostCount: count || tasks, demand };
}

function confOf(file: string, nodes: readonly InferredNode[]): ConfSource {
  const names = new Set(nodes.flatMap(({ partitions }) => partitions));
  return confSourceOf(file, [
    { SelectTypeParameters: "CR_CPU" },
    ...nodes.map(({ name, cpus, gpus }) => ({ NodeName: name, CPUs: cpus, Gres: `gpu:${gpus}` })),
    ...[...names].map((name) => ({
      PartitionName: name,
      Nodes: nodes.filter(({ partitions }) => partitions.includes(name)).map((it) => it.name)
        .join(),
    })),
  ]);
}
