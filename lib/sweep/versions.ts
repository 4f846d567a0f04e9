/** Keeps a sweep from quietly putting the runs of several versions of prony in one table. */

import manifest from "../../deno.json" with { type: "json" };
import { InputError, plural } from "../base/mod.ts";
import type { SweepOptions } from "./api.ts";
import { SweepFolder } from "./folder.ts";
import { OK, type Outcomes, type Plan } from "./model.ts";

/** The folder at `path`, in which the runs of other versions count or not, as `choice` says. */
export function folderFor(
  path: string,
  plan: Plan,
  choice: SweepOptions["otherVersions"],
): SweepFolder {
  const folder = new SweepFolder(path, plan);
  if (choice !== "redo") return folder;
  const outdatedVersions = [...otherVersionsOf(folder.outcomes()).keys()];
  return new SweepFolder(path, { ...plan, outdatedVersions });
}

/** Throws if the runs that are left to do would join finished runs of another version. */
export function refuseMixing(folder: SweepFolder): void {
  const outcomes = folder.outcomes(), others = describeOtherVersions(outcomes);
  if (others === undefined || folder.runsToDo(outcomes).length === 0) return;
  throw new InputError(
    `${others}, whose results may differ. Add --other-versions redo to replace them, add ` +
      "--other-versions keep to mix them with new ones, or name a new folder",
    { file: folder.shownPath },
  );
}

/** Such as `This is prony 0.2.0, and 6 runs came from 0.1.0`, unless none came from another. */
export function describeOtherVersions(outcomes: Outcomes): string | undefined {
  const counts = [...otherVersionsOf(outcomes)]
    .map(([version, { length }]) => `${plural(length, "run")} came from ${version}`);
  if (counts.length > 0) return `This is prony ${manifest.version}, and ${counts.join(" and ")}`;
}

function otherVersionsOf(outcomes: Outcomes): Map<string, unknown[]> {
  const others = outcomes.values()
    .filter(({ status, version = manifest.version }) =>
      status === OK && version !== manifest.version
    );
  return Map.groupBy(others, ({ version }) => version!);
}
