/** Links profiles that name each other, and keeps what they add up to within bounds. */

import type { JsonPath } from "../../base/formats/mod.ts";
import { suggestion } from "../../base/mod.ts";
import { type Collection, Fields, LARGEST_COUNT, type ReportFault, shown } from "./fields.ts";
import type { Contents, JsonObject, Profile } from "./model.ts";
import { type ProfileSurroundings, readProfile } from "./profile_types.ts";
import { TraceFiles } from "./trace_files.ts";

/** Far beyond any real workload, and far short of overflowing the stack. */
const MAX_DEPTH = 200;

interface ProfileSource {
  /** By name. */
  readonly descriptions: JsonObject;
  /** Finds a profile that was read before. */
  readonly findEarlier?: (name: string) => Profile | undefined;
  readonly file: string | undefined;
  readonly report: ReportFault;
  readonly warn: ReportFault;
}

/** The profiles that one runs directly. */
export function partsOf(profile: Profile): readonly Profile[] {
  if (profile.kind === "sequence") return profile.steps;
  if (profile.kind !== "receive") return [];
  return [profile.onSuccess, profile.onFailure, profile.onTimeout].filter((part) =>
    part !== undefined
  );
}

export function leavesOf(profile: Profile): readonly Profile[] {
  return profile.contents?.leaves ?? [profile];
}

export class ProfileReader implements Collection<string>, ProfileSurroundings {
  readonly report: ReportFault;
  readonly traces: TraceFiles;
  /** A faulty one is `null`, so that it is reported once. */
  readonly #profilesByName = new Map<string, Profile | null>();
  /** The names being read, outermost first. */
  readonly #open: string[] = [];
  readonly #warnings = new Set<string>();

  constructor(private readonly source: ProfileSource) {
    this.report = source.report;
    this.traces = new TraceFiles(source.file);
  }

  pathOf(name: string): JsonPath {
    return ["profiles", name];
  }

  subjectOf(name: string): string {
    return `Profile ${shown(name)}`;
  }

  /** One of the descriptions, or nothing if it is faulty. */
  read(name: string): Profile | undefined {
    const known = this.#profilesByName.get(name);
    if (known !== undefined) return known ?? undefined;
    const fields = Fields.of(this.source.descriptions[name], this, name);
    this.#open.push(name);
    let profile = fields && readProfile(name, fields, this);
    this.#open.pop();
    if (profile?.kind === "sequence" || profile?.kind === "receive") {
      const contents = measure(profile, fields!);
      profile = contents && { ...profile, contents };
    }
    this.#profilesByName.set(name, profile ?? null);
    return profile;
  }

  part<Key>(fields: Fields<Key>, written: unknown, ...path: JsonPath): Profile | undefined {
    const { descriptions, findEarlier } = this.source, open = this.#open;
    const name = typeof written === "number" ? String(written) : written;
    if (typeof name !== "string") {
      fields.fault(`has ${shown(name)} where a profile's name belongs: give a text`, ...path);
    } else if (!Object.hasOwn(descriptions, name)) {
      const earlier = findEarlier?.(name);
      if (earlier !== undefined) return earlier;
      const advice = suggestion(
        name,
        Object.keys(descriptions).filter((other) => !open.includes(other)),
      );
      fields.fault(`names the unknown profile ${shown(name)}${advice || ": define it"}`, ...path);
    } else if (open.includes(name)) {
      const circle = [...open.slice(open.indexOf(name)), name].map(shown).join(" -> ");
      fields.fault(
        `would run for ever, since it contains itself: break the cycle ${circle}`,
        ...path,
      );
    } else if (open.length > MAX_DEPTH) refuseDepth(fields);
    else return this.read(name);
  }

  warn(message: string): void {
    if (!this.#warnings.has(message)) this.source.warn(message, this.pathOf(this.#open.at(-1)!));
    this.#warnings.add(message);
  }
}

function refuseDepth<Key>(fields: Fields<Key>): undefined {
  fields.fault(`is part of profiles that nest over ${MAX_DEPTH} deep: flatten them`);
}

function measure(profile: Profile, fields: Fields): Contents | undefined {
  const leaves = new Set<Profile>();
  let depth = 1, stepCount = 0;
  for (const part of partsOf(profile)) {
    depth = Math.max(depth, 1 + (part.contents?.depth ?? 0));
    stepCount += part.contents?.stepCount ?? 1;
    for (const leaf of leavesOf(part)) leaves.add(leaf);
  }
  stepCount = profile.kind === "sequence" ? stepCount * profile.repeat : stepCount + 1;
  if (depth > MAX_DEPTH) return refuseDepth(fields);
  if (stepCount <= LARGEST_COUNT) return { depth, stepCount, leaves: [...leaves] };
  fields.fault(
    `has ${stepCount} steps in all, and the limit is ${LARGEST_COUNT}: repeat longer steps less often`,
  );
}
