/** Finds the settings of `slurm.conf` that bear on scheduling and that the model leaves out. */

import { distance } from "fastest-levenshtein";
import type { Place } from "../../../base/mod.ts";
import { type Setting, Settings } from "../settings.ts";
import { itemsOf } from "../values.ts";
import type { Sections } from "./sections.ts";

export interface Omission {
  /** A key, or a key with the one word of its value that is left out. */
  readonly subject: string;
  /** What the model does in its place. */
  readonly effect: string;
  /** Whether it can change the schedule of the log's jobs, and not only what may be submitted. */
  readonly matters: boolean;
  /** The first. */
  readonly place: Place;
}

/** With a pattern, only the items of the value that match it are left out. */
type Rule = readonly [keys: string, effect: string, items?: RegExp];

const OBEYED = "the log's jobs obey it already";
const IN_RUN_TIMES = "the log's run times hold it already";
const NO_TIME = "it takes no time";
const IGNORED = "ignored";
/** What a key holds when it is not in use. */
export const UNUSED = /^(|0|no|none|all|unlimited|infinite|\w+\/none|\(null\)|n\/a)$/i;

const CLUSTER_RULES: readonly Rule[] = [
  ["Prolog Epilog PrologSlurmctld EpilogSlurmctld CompleteWait", NO_TIME],
  ["JobSubmitPlugins CliFilterPlugins MaxJobCount MaxArraySize", OBEYED],
  ["EnforcePartLimits", OBEYED, /^(?!no$)/i],
  ["KillWait OverTimeLimit", IN_RUN_TIMES],
  ["SuspendTime", "nodes never sleep"],
  ["PrioritySiteFactorPlugin", "the site factor is 0"],
  ["DefCpuPerGPU DefMemPerGPU", "the log's sizes stand"],
  ["BurstBufferType FederationParameters MCSPlugin PreemptParameters PriorityParameters", IGNORED],
  ["NodeFeaturesPlugins ResvOverRun TopologyParam", IGNORED],
  ["TopologyPlugin", "nodes are taken in their order", /^(?!.*(tree|flat|default|none)$)/i],
  ["PreemptMode", "jobs never take turns", /^(gang|within|priority)$/i],
  // These name the words that are modelled or harmless, so that a misspelt one is left out too.
  [
    "SelectTypeParameters",
    IGNORED,
    /^(?!CR_((CPU|CORE|SOCKET)(_MEMORY)?|MEMORY|LLN|CORE_DEFAULT_DIST_BLOCK)$)/i,
  ],
  [
    "PriorityFlags",
    IGNORED,
    /^(?!(ACCRUE_ALWAYS|(NO_)?FAIR_TREE|MAX_TRES|NO_NORMAL_(ALL|ASSOC|PART|QOS|TRES)|SMALL_RELATIVE_TO_TIME)$)/i,
  ],
  [
    "AccountingStorageEnforce",
    IGNORED,
    /^(?!(all|associations|limits|nojobs|none|nosteps|qos|safe|wckeys|0|1)$)/i,
  ],
];

const PARTITION_RULES: readonly Rule[] = [
  ["OverSubscribe Shared", "a core runs one job", /^(yes|force(?!:1$))/i],
  ["OverTimeLimit", IN_RUN_TIMES],
  ["ExclusiveUser ExclusiveTopo", "users share nodes"],
  ["AllowGroups RootOnly ReqResv Alternate", OBEYED],
  ["DefCpuPerGPU DefMemPerGPU", "the log's sizes stand"],
  ["MaxCPUsPerSocket SelectTypeParameters Topology", IGNORED],
  ["SuspendTime", "nodes never sleep"],
];

const NODE_RULES: readonly Rule[] = [["Gres", "only GPUs are counted", /^(?!gpu(:|$))/]];

/** The options of `SchedulerParameters` that change no job's start, or that the model implies. */
const HARMLESS_OPTION =
  /^(bf_continue|defer(_batch)?|kill_invalid_depend|enable_(hetjob_steps|user_top)|max_(script_size|submit_line_size|array_tasks)|no(hold_on_prolog_fail|_env_cache)|requeue_setup_env_fail|salloc_wait_nodes|sbatch_wait_nodes|step_retry_\w+|disable_\w+)$/i;
const REAL_TIME_OPTION =
  /^(bf_(max_time|yield_\w+)|max_(rpc_cnt|sched_time)|build_queue_timeout)$/i;

/** The keys of the cluster, and of a partition, that `prony snapshot` keeps although unmodelled. */
export const UNMODELLED_KEYS = {
  cluster: CLUSTER_RULES.flatMap(([keys]) => keys.split(" ")),
  partition: PARTITION_RULES.flatMap(([keys]) => keys.split(" ")),
};

/** Call it once all that is modelled has been read. */
export function findOmissions(sections: Sections, options: Settings): Omission[] {
  const found = [
    ...omissionsOf(sections.cluster, CLUSTER_RULES),
    ...options.unread().filter(({ key }) => !HARMLESS_OPTION.test(key)).map(({ key, place }) => ({
      subject: key,
      effect: REAL_TIME_OPTION.test(key) ? "a pass takes no time" : IGNORED,
      matters: true,
      place,
    })),
    ...sections.nodes.flatMap(({ settings }) => omissionsOf(settings, NODE_RULES)),
    ...sections.partitions.flatMap(({ settings }) => omissionsOf(settings, PARTITION_RULES)),
  ];
  return [...Map.groupBy(found, ({ subject }) => subject.toLowerCase()).values()].map(([it]) =>
    it!
  );
}

function omissionsOf(settings: Settings, rules: readonly Rule[]): Omission[] {
  const unread = new Settings(settings.unread()), modelledKeys = settings.askedKeys();
  const listed = rules.flatMap(([keys, effect, items]) =>
    keys.split(" ").flatMap((key) => {
      const setting = unread.find(key) ?? (items && settings.find(key));
      if (setting === undefined || (!items && UNUSED.test(setting.text))) return [];
      const subjects = items
        ? itemsOf(setting.text.replace(/\([^)]*\)/g, "")).filter((item) => items.test(item))
          .map((item) => `${key}=${item.split(":")[0]}`)
        : [key];
      return subjects.map((subject) => ({
        subject,
        effect,
        matters: effect !== OBEYED && effect !== IN_RUN_TIMES,
        place: setting.place,
      }));
    })
  );
  return [...listed, ...unread.unread().flatMap((it) => misspelling(it, modelledKeys))];
}

/** Most keys have nothing to do with scheduling, so only one that is nearly modelled is suspect. */
function misspelling({ key, place }: Setting, modelledKeys: readonly string[]): Omission[] {
  const meant = modelledKeys.find((known) =>
    distance(key.toLowerCase(), known.toLowerCase()) <= Math.min(2, known.length / 6)
  );
  return meant
    ? [{ subject: key, effect: `ignored, did you mean "${meant}"?`, matters: true, place }]
    : [];
}
