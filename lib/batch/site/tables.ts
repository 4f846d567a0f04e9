/** Reads the tables that `sacctmgr --parsable2` prints. */

import { readTable } from "../../base/formats/mod.ts";
import type { Place } from "../../base/mod.ts";
import type { Limits } from "./limits.ts";
import { Settings } from "./settings.ts";
import { COUNT, TIME, TRES } from "./values.ts";

/** The cells of each row that are not empty, by the names of their columns without blanks. */
export function readRows(
  file: string,
  kind: string,
  required: readonly string[],
): { settings: Settings; place: Place }[] {
  const rows: { settings: Settings; place: Place }[] = [];
  readTable(file, kind, required, (row) => {
    const place = { file, line: row.line };
    const cells = row.columns
      .map((column) => ({ key: column.replaceAll("_", ""), text: row.text(column), place }));
    rows.push({ settings: new Settings(cells.filter(({ text }) => text !== "")), place });
  });
  return rows;
}

/** A limit of -1, by which `sacctmgr` clears one, is no limit. */
export function readCap(settings: Settings, ...keys: readonly string[]): number | undefined {
  const cap = settings.read(COUNT, ...keys);
  return cap === Infinity ? undefined : cap;
}

export function readSharedLimits(settings: Settings): Limits {
  return {
    grpTres: settings.read(TRES, "GrpTRES"),
    grpTresMinutes: settings.read(TRES, "GrpTRESMins"),
    grpTresRunMinutes: settings.read(TRES, "GrpTRESRunMins"),
    grpJobs: readCap(settings, "GrpJobs"),
    grpJobsAccrue: readCap(settings, "GrpJobsAccrue"),
    grpSubmitJobs: readCap(settings, "GrpSubmit", "GrpSubmitJobs"),
    grpWallSeconds: settings.read(TIME, "GrpWall"),
    maxTresPerJob: settings.read(TRES, "MaxTRES", "MaxTRESPerJob"),
    maxTresPerNode: settings.read(TRES, "MaxTRESPerNode"),
    maxTresMinutesPerJob: settings.read(TRES, "MaxTRESMins", "MaxTRESMinsPerJob"),
    maxWallSeconds: settings.read(TIME, "MaxWall", "MaxWallDurationPerJob"),
  };
}
