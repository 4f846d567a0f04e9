/** The ways to colour jobs. */

import { type BatchRun, OUTCOMES, REQUEUED } from "../../model.ts";
import type { Colouring } from "../chart/blocks.ts";
import type { Key } from "../chart/scene.ts";
import { CATEGORIES, RAMP } from "../colours.ts";
import { Choice } from "../controls.ts";
import { formatDate } from "../format.ts";
import { waitOf } from "./jobs.ts";

const WAIT_LIMITS_SECONDS = [10, 60, 600, 3600, 21600, 86400];
const WAIT_LABELS = WAIT_LIMITS_SECONDS.map((limit) => `< ${formatDate(limit, 1)}`);

interface Scheme {
  readonly colours: readonly string[];
  labels(runs: readonly BatchRun[]): readonly string[];
  classOf(run: BatchRun, job: number): number;
}

const SCHEMES = {
  wait: {
    colours: RAMP,
    labels: () => [`wait ${WAIT_LABELS[0]}`, ...WAIT_LABELS.slice(1), "1 d or more"],
    classOf: (run, job) => WAIT_LIMITS_SECONDS.findLastIndex((it) => waitOf(run, job) >= it) + 1,
  },
  outcome: {
    colours: CATEGORIES,
    labels: (runs) =>
      runs.some(({ jobs }) => jobs.outcomes.includes(REQUEUED))
        ? OUTCOMES
        : OUTCOMES.slice(0, REQUEUED),
    classOf: ({ jobs }, job) => jobs.outcomes[job]!,
  },
  job: { colours: CATEGORIES, labels: () => [], classOf: (_, job) => job % CATEGORIES.length },
} satisfies Record<string, Scheme>;

export class JobColours {
  readonly choice = new Choice(
    "batch.colour",
    "Colour by",
    Object.keys(SCHEMES) as (keyof typeof SCHEMES)[],
  );
  keys: readonly Key[] = [];
  #colourings = new Map<BatchRun, Colouring>();

  constructor(private readonly runs: readonly BatchRun[]) {
    this.#useChoice();
    this.choice.onChange(() => this.#useChoice());
  }

  of(run: BatchRun): Colouring {
    return this.#colourings.get(run)!;
  }

  #useChoice(): void {
    const { colours, labels, classOf }: Scheme = SCHEMES[this.choice.value];
    this.keys = labels(this.runs).map((name, at) => ({ name, colour: colours[at]! }));
    for (const run of this.runs) {
      const classes = run.jobs.outcomes.map((_, job) => classOf(run, job));
      this.#colourings.set(run, { colours, classOf: (job) => classes[job]! });
    }
  }
}
