/** What each type of profile means, under the names and fields of Batsim 1 to 5. */

import { type Fields, shown } from "./fields.ts";
import type { JsonObject, Profile } from "./model.ts";
import type { TraceFiles } from "./trace_files.ts";

/** What a profile may need from outside its own description. */
export interface ProfileSurroundings {
  readonly traces: TraceFiles;
  /** The profile that `name` stands for at `path` in `fields`, unless that is a fault. */
  part(fields: Fields, name: unknown, ...path: (string | number)[]): Profile | undefined;
  warn(message: string): void;
}

type OwnFields<Each> = Each extends unknown ? Omit<Each, "name" | "returnCode" | "json"> : never;

/** What is particular to a type, and its description in version 4 if that differs by a field. */
type Behaviour = OwnFields<Profile> & { json?: JsonObject };
type Reader = (fields: Fields, around: ProfileSurroundings) => Behaviour | undefined;

/** The two values of Batsim 5's `generation_strategy`. */
export const SPREAD = "DefinedAmountsSpreadUniformly";
export const FOR_EACH = "DefinedAmountsUsedForEachValue";
const DEFAULT_SEND_SECONDS = 1e-7;
const DEFAULT_POLL_SECONDS = 0.005;

/** Version 4's name, the reader, and the other names. Lower-case `ptask` ones are drafts of 5. */
const TYPES: readonly (readonly [string, Reader, ...string[]])[] = [
  ["delay", readDelay, "DelayProfile"],
  ["parallel", readParallel, "msg_par", "ParallelTaskProfile", "ptask"],
  [
    "parallel_homogeneous",
    readHomogeneous,
    "msg_par_hg",
    "ParallelTaskHomogeneousProfile",
    "ptask_homogeneous",
  ],
  ["parallel_homogeneous_total", (fields) => homogeneous(fields, "total"), "msg_par_hg_tot"],
  ["composed", readSequence, "SequentialCompositionProfile"],
  [
    "parallel_homogeneous_pfs",
    readStorage,
    "msg_par_hg_pfs",
    "msg_par_hg_pfs0",
    "msg_par_hg_pfs_tiers",
    "ParallelTaskOnStorageHomogeneousProfile",
  ],
  ["data_staging", readStaging, "ParallelTaskDataStagingBetweenStoragesProfile"],
  ["smpi", (fields, { traces }) => traces.mpi(fields, "trace")],
  ["usage_trace", (fields, { traces }) => traces.usage(fields, "trace")],
  ["send", readSend],
  ["recv", readReceive],
  ["TraceReplayProfile", readTraceReplay],
];

const TYPES_BY_NAME: ReadonlyMap<unknown, readonly [string, Reader]> = new Map(
  TYPES.flatMap(([type, read, ...others]) =>
    [type, ...others].map((name) => [name, [type, read]] as const)
  ),
);

const RESERVED_TYPES: readonly unknown[] = [
  "ForkJoinCompositionProfile",
  "ParallelTaskMergeCompositionProfile",
];

export function readProfile(
  name: string,
  fields: Fields,
  around: ProfileSurroundings,
): Profile | undefined {
  const written = fields.json.type, known = TYPES_BY_NAME.get(written);
  if (known === undefined && RESERVED_TYPES.includes(written)) {
    fields.fault(
      `is a ${written}, which Batsim 5 reserves but does not define: use a sequence or one parallel task`,
      "type",
    );
  } else if (known === undefined) fields.choice("type", [...TYPES_BY_NAME.keys()] as string[]);
  const behaviour = known?.[1](fields, around);
  if (behaviour === undefined) return undefined;
  const type = known![0];
  let json = behaviour.json ?? fields.json;
  if (json.type === written && written !== type) json = { ...json, type };
  const returnCode = json.ret === undefined ? 0 : fields.count("ret", 0);
  return Object.assign(new ProfileHead(name, returnCode), behaviour, { json }) as Profile;
}

/** An instance has room for the fields that are added to it, whereas a literal keeps them apart. */
class ProfileHead {
  constructor(readonly name: string, readonly returnCode: number) {}
}

/** The description with some fields replaced by others. */
function respelled({ json }: Fields, dropped: readonly string[], added: JsonObject): JsonObject {
  const kept = { ...json };
  for (const key of dropped) delete kept[key];
  return { ...kept, ...added };
}

function readDelay(fields: Fields): Behaviour {
  const seconds = fields.amount("delay");
  if (fields.json.busy !== true) return { kind: "delay", seconds };
  // A scheduler gets the same profile from a log and from the workload that it was converted to.
  return { kind: "delay", seconds, isBusy: true, json: respelled(fields, ["busy"], {}) };
}

/** Version 5 may leave out either array. */
function readParallel(fields: Fields): Behaviour | undefined {
  const givenBytes = fields.has("com") ? fields.amounts("com") : undefined;
  const flops = fields.has("cpu") || givenBytes === undefined
    ? fields.amounts("cpu")
    : new Array<number>(Math.round(Math.sqrt(givenBytes.length))).fill(0);
  const pairCount = flops.length ** 2;
  if (pairCount === 0) {
    if (Array.isArray(fields.json.cpu ?? fields.json.com)) {
      fields.refuse("cpu", "the flops of each executor");
    }
    return undefined;
  }
  const bytes = givenBytes ?? new Array<number>(pairCount).fill(0);
  if (bytes.length !== pairCount && Array.isArray(fields.json.com)) {
    fields.refuse(
      "com",
      `${pairCount} numbers, one for each pair of its ${flops.length} executors`,
    );
  }
  const json = { ...fields.json, cpu: flops, com: bytes };
  if (givenBytes && fields.has("cpu")) return { kind: "parallel", flops, bytes, json };
  return { kind: "parallel", flops, bytes, omitted: givenBytes ? "flops" : "bytes", json };
}

function isSpread(fields: Fields): boolean {
  return fields.json.generation_strategy !== undefined &&
    fields.choice("generation_strategy", [FOR_EACH, SPREAD]) === SPREAD;
}

function readHomogeneous(fields: Fields): Behaviour {
  if (!isSpread(fields)) return homogeneous(fields, "each");
  const json = { ...fields.json, type: "parallel_homogeneous_total" };
  return { ...homogeneous(fields, "total-over-pairs"), json };
}

function homogeneous(fields: Fields, spread: "each" | "total" | "total-over-pairs"): Behaviour {
  return { kind: "homogeneous", flops: fields.amount("cpu"), bytes: fields.amount("com"), spread };
}

function readSequence(fields: Fields, around: ProfileSurroundings): Behaviour | undefined {
  const usesNb = fields.has("nb") && !fields.has("repeat");
  const repeat = fields.count(usesNb ? "nb" : "repeat", 1, 1);
  const names = fields.list("seq");
  if (names.length === 0 && Array.isArray(fields.json.seq)) {
    fields.refuse("seq", "the name of one profile at least");
  }
  const steps = names.map((name, index) => around.part(fields, name, "seq", index));
  if (steps.length === 0 || !steps.every((step) => step !== undefined)) return undefined;
  if (!usesNb) return { kind: "sequence", steps, repeat };
  if (repeat > 1) {
    around.warn(
      '"nb" is read as "repeat", as by Batsim 1 and 2. Later versions run such a sequence once',
    );
  }
  return { kind: "sequence", steps, repeat, json: respelled(fields, ["nb"], { repeat }) };
}

function readStorage(fields: Fields): Behaviour {
  const hasAmounts = fields.has("bytes_to_read") || fields.has("bytes_to_write");
  if (!hasAmounts && fields.has("size")) return readOldStorage(fields);
  if (!hasAmounts) {
    fields.fault('has neither "bytes_to_read" nor "bytes_to_write": give one or both');
  }
  return {
    kind: "storage",
    label: fields.text(fields.has("storage") ? "storage" : "host", "pfs"),
    readBytes: fields.amount("bytes_to_read", 0),
    writtenBytes: fields.amount("bytes_to_write", 0),
    spread: isSpread(fields) ? "total" : "each",
  };
}

function readOldStorage(fields: Fields): Behaviour {
  const bytes = fields.amount("size");
  const reads =
    fields.choice("direction", ["to_storage", "from_storage"], "to_storage") === "from_storage";
  const label = fields.choice("host", ["PFS", "LCST", "HPST"], "PFS") === "HPST" ? "hpst" : "pfs";
  const readBytes = reads ? bytes : 0, writtenBytes = reads ? 0 : bytes;
  const json = respelled(fields, ["size", "direction", "host"], {
    bytes_to_read: readBytes,
    bytes_to_write: writtenBytes,
    storage: label,
  });
  return { kind: "storage", label, readBytes, writtenBytes, spread: "each", json };
}

function readStaging(fields: Fields): Behaviour {
  if (fields.has("nb_bytes") || !fields.has("size")) {
    const bytes = fields.amount("nb_bytes");
    return { kind: "staging", bytes, from: fields.text("from"), to: fields.text("to") };
  }
  const bytes = fields.amount("size");
  const isToPfs = fields.choice("direction", ["hpst_to_lcst", "lcst_to_hpst"]) === "hpst_to_lcst";
  const from = isToPfs ? "hpst" : "pfs", to = isToPfs ? "pfs" : "hpst";
  const json = respelled(fields, ["size", "direction"], { nb_bytes: bytes, from, to });
  return { kind: "staging", bytes, from, to, json };
}

function readTraceReplay(fields: Fields, { traces }: ProfileSurroundings): Behaviour | undefined {
  const traceType = fields.choice("trace_type", ["SMPI", "FractionalComputation"]);
  if (traceType === undefined) return undefined;
  const isMpi = traceType === "SMPI";
  const behaviour = isMpi ? traces.mpi(fields, "filename") : traces.usage(fields, "filename");
  const added = { type: isMpi ? "smpi" : "usage_trace", trace: fields.json.filename };
  return behaviour && { ...behaviour, json: respelled(fields, ["trace_type", "filename"], added) };
}

function readSend(fields: Fields): Behaviour {
  const sleepSeconds = fields.amount("sleeptime", DEFAULT_SEND_SECONDS);
  return { kind: "send", message: fields.object("msg"), sleepSeconds };
}

function readReceive(fields: Fields, around: ProfileSurroundings): Behaviour | undefined {
  const [onSuccess, onFailure, onTimeout] = ["success", "failure", "timeout"].map((key) => {
    const name = fields.text(key, "");
    return name === "" ? undefined : around.part(fields, name, key);
  });
  const pollSeconds = fields.amount("polltime", DEFAULT_POLL_SECONDS);
  const source = fields.text("regex", ".*");
  try {
    const pattern = new RegExp(`^(?:${new RegExp(source).source})$`);
    return { kind: "receive", pattern, onSuccess, onFailure, onTimeout, pollSeconds };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    fields.fault(`has ${shown(source)} as "regex": give a valid regular expression`, "regex");
  }
}
