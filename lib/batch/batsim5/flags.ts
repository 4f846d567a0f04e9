/** The flags of Batsim 5, and those of `prony batch` that mean the same beside them. */

import { type Arguments, choice, type Option } from "../../base/flags/mod.ts";
import { InputError } from "../../base/mod.ts";
import { BATCH_OPTIONS, readBatchOptions } from "../flags.ts";
import type { BatchOptions } from "../options.ts";

export const BATSIM_5_PREFIX = "out/";

const LIST = { repeatable: true, takesList: true };

/** In the order by which Batsim numbers them, as it does in a configuration file. */
export const BATSIM_5_CHOICES = {
  "verbosity": ["quiet", "info", "debug"],
  "trace-probe-data": ["auto", "always", "never"],
  "edc-library-load-method": ["dlmopen", "dlopen"],
} as const;

const SCHEDULER_OPTIONS: readonly Option[] = [
  {
    name: "edc-library-str",
    short: "l",
    value: "LIBRARY TEXT",
    help: "a scheduler's library, and its init text",
  },
  {
    name: "edc-library-file",
    short: "L",
    value: "LIBRARY FILE",
    help: "the same, with the text in a file",
  },
  {
    name: "edc-socket-str",
    short: "s",
    value: "ENDPOINT TEXT",
    help: "where a scheduler listens, and its init text",
  },
  {
    name: "edc-socket-file",
    short: "S",
    value: "ENDPOINT FILE",
    help: "the same, with the text in a file",
  },
].map((option) => ({ ...option, verbatimWords: 2 }));

const OWN_OPTIONS: readonly Option[] = [
  ...SCHEDULER_OPTIONS,
  {
    name: "edc-library-load-method",
    value: "METHOD",
    help: "ignored: a library has a process to itself",
  },
  {
    name: "scheduler-cmd",
    value: "COMMAND",
    help: "start the scheduler; {endpoint}, here and after -s, becomes a private address",
  },
  { name: "workload", short: "w", value: "FILE...", ...LIST, help: "JSON, SWF or sacct" },
  { name: "external-events", alias: "ee", value: "FILE...", ...LIST, help: "generic events" },
  {
    name: "add-role",
    short: "r",
    value: "HOST ROLE",
    verbatimWords: 2,
    ...LIST,
    help: "master, storage or compute_node",
  },
  { name: "sg-cfg", value: "KEY:VALUE...", ...LIST, help: "a setting, named as in SimGrid" },
  { name: "sg-log", value: "SETTING...", ...LIST, help: "ignored, with a warning" },
  { name: "energy-host", help: "count the energy of the hosts" },
  { name: "energy-link", help: "refused, as by Batsim" },
  { name: "energy", short: "E", help: "refused, since it includes --energy-link" },
  {
    name: "export",
    output: { defaults: [BATSIM_5_PREFIX] },
    short: "e",
    value: "PREFIX",
    help: `write PREFIXjobs.csv etc (default: ${BATSIM_5_PREFIX})`,
  },
  { name: "trace-machine-state", help: "write PREFIXmachine_states.csv" },
  { name: "trace-pstate-changes", help: "write PREFIXpstate_changes.csv" },
  { name: "trace-probe-data", value: "WHEN", help: "ignored, as by Batsim" },
  { name: "verbosity", short: "v", value: "LEVEL", help: BATSIM_5_CHOICES.verbosity.join(", ") },
  { name: "config", short: "c", value: "FILE", help: "read further flags from TOML or INI" },
  { name: "gen-config", value: "FILE", output: {}, help: "write the other flags there, and go on" },
  { name: "version", alias: "batsim-version", help: "print the release of Batsim that is matched" },
  { name: "batsim-git-commit", help: "refused, as by Batsim" },
  { name: "simgrid-git-commit", help: "refused, as by Batsim" },
];

const ONLY_IN_BATSIM_4 = new RegExp(
  "^(workflow|ignore-beyond|events$|forward-|add-role-to|enable-|disable-|acknowledge-|sched-cfg|" +
    "socket-endpoint|no-sched|redis-)",
);

export const BATSIM_5_OPTIONS: readonly Option[] = [
  ...OWN_OPTIONS,
  ...BATCH_OPTIONS.filter(({ name }) =>
    !ONLY_IN_BATSIM_4.test(name) && !OWN_OPTIONS.some((own) => own.name === name)
  ),
];

export function readBatsim5Options(args: Arguments): BatchOptions {
  if (args.has("energy") || args.has("energy-link")) {
    throw new InputError(
      "The energy of links is not counted, and in Batsim 5 -E includes it: write --energy-host",
    );
  }
  if ((args.value("batsim") ?? "5") !== "5") {
    throw new InputError("These are flags of Batsim 5: drop --batsim");
  }
  for (const [name, words] of Object.entries(BATSIM_5_CHOICES)) {
    choice({ ...args, value: (name) => args.value(name)?.toLowerCase() }, name, words);
  }
  const roles = args.values("add-role");
  return {
    ...readBatchOptions(args),
    ...readScheduler(args),
    batsim: 5,
    energy: args.has("energy-host"),
    events: args.values("external-events"),
    addRoleToHosts: roles.flatMap((host, at) => at % 2 === 0 ? `${host}:${roles[at + 1]}` : []),
    export: args.value("export") ?? BATSIM_5_PREFIX,
  };
}

/** Messages name the flags of Batsim 4. This gives those of version 5. */
export function withBatsim5Flags(message: string): string {
  return message
    .replace(/^--add-role-to-hosts:/, "--add-role:")
    .replace(/^--socket-endpoint:/, "--edc-socket-str:")
    .replace(/(-r \S+):(storage|compute_node)\b/, "$1 $2")
    .replace(/drop --energy$/, "drop --energy-host")
    .replace(/\b(add|lacks) -E\b/, "$1 --energy-host");
}

function readScheduler(args: Arguments): BatchOptions {
  const given = [...SCHEDULER_OPTIONS.map(({ name }) => name), "scheduler"].filter(args.has);
  const [flag, otherFlag] = given, hasCommand = args.has("scheduler-cmd");
  if (otherFlag !== undefined) {
    throw new InputError(`Cannot have both --${flag} and --${otherFlag}: a run has one scheduler`);
  }
  if (flag === undefined && !hasCommand) {
    throw new InputError(
      "Missing scheduler: add -l LIBRARY TEXT, -s ENDPOINT TEXT or --scheduler NAME",
    );
  }
  if (flag === undefined || flag === "scheduler") return {};
  const [where, init] = args.values(flag), isPrivate = hasCommand && where === "{endpoint}";
  return {
    [flag.includes("library") ? "schedulerLibrary" : "socketEndpoint"]: isPrivate
      ? undefined
      : where,
    [flag.endsWith("file") ? "schedCfgFile" : "schedCfg"]: init,
  };
}
