/** What `prony check` does with a site's folder, and with a `slurm.conf`. */

import { formatPlace, inertText } from "../base/mod.ts";
import {
  type Configuration,
  configurationOf,
  describeMachine,
  readConfSource,
  RecordedSite,
} from "../batch/mod.ts";
import { checkRows } from "./batch.ts";
import type { Checking } from "./simgrid.ts";

export function checkSite(checking: Checking): void {
  const { path, options, warn, describe } = checking;
  const read = new RecordedSite(path, { ...options, scheduler: "slurm" }, warn);
  for (const [label, text] of read.describe()) describe(label!, text!);
  describeOmissions(checking, read.configuration);
  if (read.log) checkRows(checking, read.log);
}

export function checkSlurmConfiguration(checking: Checking): void {
  const { path, warn, describe } = checking, configuration = configurationOf(readConfSource(path));
  for (const [label, text] of describeMachine(configuration)) describe(label!, text!);
  describeOmissions(checking, configuration);
  configuration.partitions.forEach(({ name, nodes }, at) => {
    if (nodes.length > 0) return;
    const { place } = configuration.sections.partitions[at]!;
    warn(`Partition "${name}" has no node, so it runs no job: add their NodeName lines`, place);
  });
}

function describeOmissions({ describe }: Checking, { omissions }: Configuration): void {
  for (const { subject, effect, place } of omissions) {
    describe("not modelled", `${inertText(subject)} (${formatPlace(place)}): ${effect}`);
  }
}
