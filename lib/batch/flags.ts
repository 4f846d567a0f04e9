/** The flags of `prony batch`, which are those of Batsim 4 and a few more. */

import { InputError } from "../base/mod.ts";
import { BATCH_TYPES, type BatchOptions } from "./options.ts";
import { DEFAULT_ENDPOINT } from "./schedulers/choice.ts";
import { type Arguments, type Option, readFlags } from "../base/flags/mod.ts";
import { FAILURE_OPTIONS } from "./failures/options.ts";
import { LOG_OPTIONS, readLogOptions } from "./logs/flags.ts";
import { readLoad, SITE_OPTIONS, withSiteScheduler } from "./site/options.ts";
import { FIGURES_OPTION, readSanitizerOptions } from "../kernel/mod.ts";
import { TRACE_OPTIONS } from "../mpi/mod.ts";

export const VERBOSITIES = ["quiet", "network-only", "information", "debug"] as const;

export const BATCH_OPTIONS: readonly Option[] = [
  // What is simulated.
  { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
  { name: "hosts", value: "N", help: "in its place: N identical hosts, with no control latency" },
  { name: "workload", short: "w", value: "FILE", repeatable: true, help: "JSON, SWF or sacct" },
  ...SITE_OPTIONS,
  ...LOG_OPTIONS,
  ...TRACE_OPTIONS,
  { name: "resample", help: "draw each user's weeks again from the workloads, by --seed" },
  { name: "workflow", short: "W", value: "FILE", repeatable: true, help: "a workflow, in DAX" },
  {
    name: "workflow-start",
    alias: "WS",
    value: "FILE DATE",
    verbatimWords: 2,
    repeatable: true,
    help: "a workflow that starts at DATE",
  },
  { name: "workflow-jobs-limit", value: "N", help: "cap a workflow's unfinished jobs (0: no cap)" },
  { name: "ignore-beyond-last-workflow", help: "submit no job once the workflows have ended" },
  { name: "events", value: "FILE", repeatable: true, help: "external events" },
  { name: "forward-unknown-events", help: "pass unknown types of event to the scheduler" },
  ...FAILURE_OPTIONS,
  { name: "master-host", short: "m", value: "HOST", help: "runs no job (default: master_host)" },
  {
    name: "add-role-to-hosts",
    short: "r",
    value: "H1,H2:ROLE",
    repeatable: true,
    help: "master, storage or compute_node",
  },
  { name: "mmax", value: "N", help: "keep the first N compute hosts (0: all)" },
  { name: "mmax-workload", help: "keep as many as the workloads' largest nb_res" },
  { name: "energy", short: "E", help: "count energy, and allow changes of power state" },
  { name: "enable-compute-sharing", help: "allow several jobs on a compute host" },
  { name: "disable-storage-sharing", help: "forbid several jobs on a storage host" },
  { name: "enable-dynamic-jobs", help: "let the scheduler register jobs and profiles" },
  { name: "acknowledge-dynamic-jobs", help: "announce those jobs back to it" },
  { name: "enable-profile-reuse", help: "tell it that profiles are kept, as they always are" },
  { name: "forward-profiles-on-submission", help: "send each job's profile with the job" },
  { name: "sched-cfg", value: "TEXT", verbatimWords: 1, help: "text for the scheduler" },
  { name: "sched-cfg-file", value: "FILE", help: "the same, from a file" },
  { name: "sg-cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
  { name: "no-repeated-charge", help: "share resources without SimGrid's double counting" },

  // The scheduler.
  {
    name: "scheduler",
    value: "NAME|FILE",
    help: "a built-in scheduler such as easy, a plug-in FILE.ts, or recorded decisions",
  },
  {
    name: "scheduler-option",
    value: "KEY=VALUE",
    repeatable: true,
    help: "a setting of a built-in scheduler or a plug-in",
  },
  {
    name: "scheduler-cmd",
    value: "COMMAND",
    help: "start a Batsim 4 scheduler; {endpoint} becomes a private address",
  },
  {
    name: "socket-endpoint",
    short: "s",
    value: "ENDPOINT",
    help: `where a Batsim 4 scheduler listens (${DEFAULT_ENDPOINT})`,
  },
  {
    name: "record-decisions",
    output: {},
    value: "FILE",
    help: "save the exchange, for --scheduler FILE",
  },
  { name: "no-sched", help: "use no scheduler: start every job at once on the first hosts" },

  // What is written and printed.
  {
    name: "export",
    output: { defaults: ["out"] },
    short: "e",
    value: "PREFIX",
    help: "write PREFIX_jobs.csv etc (default: out)",
  },
  { name: "disable-schedule-tracing", help: "write no PREFIX_schedule.trace" },
  { name: "disable-machine-state-tracing", help: "write no PREFIX_machine_states.csv" },
  FIGURES_OPTION,
  { name: "explain", value: "JOB", help: "say what that job waited for" },
  { name: "json", help: "print the figures as JSON, in place of the summary" },
  { name: "verbosity", short: "v", value: "LEVEL", help: VERBOSITIES.join(", ") },
  { name: "quiet", short: "q", help: "print no summary" },

  // For the scripts and launchers that were written for Batsim.
  { name: "batsim", value: "4|5", help: "whose flags and files to use, if no other flag tells" },
  { name: "dump-execution-context", help: "print the endpoint and the prefix as JSON, and stop" },
  { name: "version", help: "print the release of Batsim that is matched" },
  { name: "simgrid-version", help: "print the release of SimGrid that is matched" },
  { name: "sg-log", value: "SETTING", repeatable: true, help: "ignored, with a warning" },
  { name: "enable-redis", help: "refused" },
  { name: "redis-hostname", value: "HOST", help: "ignored" },
  { name: "redis-port", value: "PORT", help: "ignored" },
  { name: "redis-prefix", value: "PREFIX", help: "ignored" },
];

export function readBatchOptions(args: Arguments): BatchOptions {
  if (args.operands.length > 0) {
    throw new InputError(
      `Unexpected word "${args.operands[0]}": put a flag before each file, such as -w WORKLOAD`,
    );
  }
  return withSiteScheduler({
    ...readFlags(args, BATCH_TYPES),
    ...readLoad(args),
    ...readLogOptions(args),
    ...readSanitizerOptions(args),
    workloads: args.values("workload"),
    workflows: [...args.values("workflow"), ...datedWorkflows(args.values("workflow-start"))],
    schedulerOptions: Object.fromEntries(args.values("scheduler-option").map(keyAndValue)),
  });
}

function* datedWorkflows(words: readonly string[]) {
  for (let at = 0; at < words.length; at += 2) {
    const date = words[at + 1]!, start = date.trim() === "" ? NaN : Number(date);
    if (!(start >= 0 && start < Infinity)) {
      throw new InputError(`--workflow-start takes a file and seconds from 0 up, not "${date}"`);
    }
    yield { file: words[at]!, start };
  }
}

function keyAndValue(setting: string): [string, string] {
  const equals = setting.indexOf("=");
  if (equals > 0) return [setting.slice(0, equals), setting.slice(equals + 1)];
  throw new InputError(`Cannot read "${setting}": write KEY=VALUE`, { file: "--scheduler-option" });
}
