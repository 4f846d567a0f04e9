import type { Profile, Workload } from "../workload/model.ts";

/** Renames the profiles of workloads that have just been read, to `WORKLOAD!NAME`. */
export function qualifyProfiles(workloads: readonly Workload[]): void {
  for (const { name: workloadName, profiles, unusedProfiles } of workloads) {
    for (const byName of [profiles, unusedProfiles as Map<string, Profile> | undefined]) {
      const all: (Omit<Profile, "name"> & { name: string })[] = [...byName?.values() ?? []];
      byName?.clear();
      for (const profile of all) {
        profile.name = `${workloadName}!${profile.name}`;
        byName!.set(profile.name, profile as Profile);
      }
    }
  }
}
