/** Profiles as messages spell them, which is not as workload files do. */

import { resolve } from "@std/path";
import { InputError } from "../../../base/mod.ts";
import type { MessageFields } from "../../protocol/fields.ts";
import { forwarded } from "../../batsim4/codec/requests.ts";
import { fullName } from "../../workload/dynamic.ts";
import type { JsonObject, Profile } from "../../workload/model.ts";
import { FOR_EACH, SPREAD } from "../../workload/profile_types.ts";

/** A `ProfileAndId`. */
export function encodeProfile(profile: Profile): object {
  const [profile_type, fields] = spell(profile), extra_data = extraDataOf(profile.json);
  return { id: profile.name, profile_type, profile: fields, ...extra_data && { extra_data } };
}

/** The `extra_data` of a job or a profile. What is no text becomes compact JSON. */
export function extraDataOf({ extra_data: data = "" }: JsonObject): string {
  if (typeof data !== "object" || data === null) return `${data}`;
  return forwarded(data, undefined, (value, written = `${value}`) => {
    if (/^-?\d+$/.test(written)) return written;
    return `${value}`.replace("e+", "e").replace(/^-?\d+$/, "$&.0");
  });
}

function spell(profile: Profile): [type: string, fields: object] {
  switch (profile.kind) {
    case "delay":
      return ["DelayProfile", { delay: profile.seconds }];
    case "parallel":
      return ["ParallelTaskProfile", {
        ...profile.omitted !== "flops" && { computation_vector: profile.flops },
        ...profile.omitted !== "bytes" && { communication_matrix: profile.bytes },
      }];
    case "homogeneous":
      if (profile.spread === "total" && profile.bytes > 0) break;
      return ["ParallelTaskHomogeneousProfile", {
        computation_amount: profile.flops,
        communication_amount: profile.bytes,
        generation_strategy: profile.spread === "each" ? FOR_EACH : SPREAD,
      }];
    case "sequence":
      return ["SequentialCompositionProfile", {
        repetition_count: profile.repeat,
        profile_ids: profile.steps.map(({ name }) => name),
      }];
    case "storage":
      return ["ParallelTaskOnStorageHomogeneousProfile", {
        storage_name: profile.label,
        bytes_to_read: profile.readBytes,
        bytes_to_write: profile.writtenBytes,
        generation_strategy: profile.spread === "each" ? FOR_EACH : SPREAD,
      }];
    case "staging":
      return ["ParallelTaskDataStagingBetweenStoragesProfile", {
        bytes_to_transfer: profile.bytes,
        emitter_storage_name: profile.from,
        receiver_storage_name: profile.to,
      }];
    case "mpi":
    case "usage":
      return ["TraceReplayProfile", {
        trace_type: profile.kind === "mpi" ? "SMPI" : "FractionalComputation",
        filename: profile.json.trace,
      }];
  }
  throw new InputError(
    `Cannot send the scheduler the profile "${profile.name}": Batsim 5 has no type like ` +
      `"${profile.json.type}", give it another`,
  );
}

/** A `ProfileAndId` as a workload file would describe it. Whoever registers it checks the values. */
export function decodeProfile(wrapper: MessageFields, workloadName: string): JsonObject {
  const type = wrapper.text("profile_type"), extra_data = wrapper.json.extra_data ?? undefined;
  return { type, ...describe(type, wrapper.child("profile"), workloadName), extra_data };
}

/** A field that has its default may be left out. */
function describe(type: string, fields: MessageFields, workloadName: string): JsonObject {
  const { json } = fields, { generation_strategy } = json;
  switch (type) {
    case "ParallelTaskProfile":
      return {
        cpu: json.computation_vector ?? undefined,
        com: json.communication_matrix ?? undefined,
      };
    case "ParallelTaskHomogeneousProfile":
      return {
        cpu: json.computation_amount ?? 0,
        com: json.communication_amount ?? 0,
        generation_strategy,
      };
    case "SequentialCompositionProfile":
      return {
        seq: fields.texts("profile_ids").map((name) => fullName(workloadName, name)),
        repeat: json.repetition_count,
      };
    case "ParallelTaskOnStorageHomogeneousProfile":
      return {
        storage: fields.text("storage_name"),
        bytes_to_read: json.bytes_to_read ?? 0,
        bytes_to_write: json.bytes_to_write ?? 0,
        generation_strategy,
      };
    case "ParallelTaskDataStagingBetweenStoragesProfile":
      return {
        nb_bytes: json.bytes_to_transfer ?? 0,
        from: fields.text("emitter_storage_name"),
        to: fields.text("receiver_storage_name"),
      };
    case "TraceReplayProfile":
      // Its path starts from the current folder, even in the workload of a file.
      return { trace_type: json.trace_type ?? "SMPI", filename: resolve(fields.text("filename")) };
    default:
      return { delay: json.delay };
  }
}
