/** First come, first served, as a scheduler of Batsim 5: on a socket, and as a library. */

import { missingPeers, missingPythonModule, PYTHON } from "../../support/peers.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, growthRuns, type Row, type Settings } from "../row.ts";
import { QUIET_FLAGS, stemOf } from "./batch.ts";

const example = (name: string) => inProject("fixtures/examples", name);
const inPython = (name: string) => ["--scheduler-cmd", `${PYTHON} '${example(name)}' {endpoint}`];

/** Batsim 4 rounds the dates that it sends, and 5 does not. */
const TOLERANCE = 1e-5;

const FORMS = [
  {
    form: "socket",
    missing: () => missingPythonModule("zmq"),
    ours: () => ["-s", "{endpoint}", "", ...inPython("edc-fcfs.py")],
    referenceName: "protocol 4",
    reference: [...QUIET_FLAGS, ...inPython("zmq-fcfs.py")],
    atMost: 1.5,
  },
  {
    form: "library",
    missing: () => missingPeers("cc"),
    ours(folder: TemporaryFolder) {
      measure(
        ["cc", "-O2", "-shared", "-fPIC", example("edc-fcfs.c"), "-o", "fcfs.so"],
        folder.path,
      );
      return ["-l", "./fcfs.so", ""];
    },
    referenceName: "built-in fcfs",
    reference: ["--batsim", "5", "--scheduler", "fcfs"],
    atMost: 10,
  },
];

function schedule(flags: string[], stem: string, folder: string, settings: Settings): Measurement {
  const command = [settings.prony, "batch", "--json", "-p", `${stem}.xml`, "-w", `${stem}.json`];
  return medianOf(growthRuns(settings), () => measure([...command, ...flags], folder));
}

export const BATSIM_5_ROWS: readonly Row[] = FORMS.flatMap((form) =>
  ["10k", "100k"].map((size): Row => ({
    name: `batsim5-${form.form}-${size}`,
    missing: form.missing,
    run(settings) {
      using folder = new TemporaryFolder();
      const stem = stemOf(`delay-${size}`, settings), { referenceName, atMost } = form;
      const ours = schedule(form.ours(folder), stem, folder.path, settings);
      const reference = schedule(form.reference, stem, folder.path, settings);
      const [found, expected] = [ours, reference].map(({ stdout }) => JSON.parse(stdout));
      checkResult("jobs that succeeded", found.jobs.succeeded, expected.jobs.succeeded, 0);
      checkResult("mean wait", found.waitSeconds.mean, expected.waitSeconds.mean, TOLERANCE);
      const ratio = ours.seconds / reference.seconds;
      return { ours, reference, referenceName, ratio, target: { atMost }, check: referenceName };
    },
  }))
);
