/** The controls that choose what a sweep's charts show. */

import { addStickyBar, type Changing, Choice } from "../controls.ts";
import { element } from "../dom.ts";
import type { Selection, Setting, Study, SweepParameter } from "./study.ts";

const MOST_LINES_AT_FIRST = 8;
/** Beyond this many values, only a parameter's first is offered as a baseline. */
const MOST_BASELINES = 8;

/** What to do with a parameter that is not on the axis. Its values follow these in the list. */
const TREATMENTS = ["a line for each", "mean over all"];
const A_LINE_EACH = 0;

export class Explorer implements Changing {
  readonly #axis: Choice;
  readonly #shown: Choice;
  readonly #scale: Choice<"linear" | "logarithmic">;
  readonly #baselines: readonly Setting[];
  readonly #others = element("span", "others");
  readonly #listeners: (() => void)[] = [];
  #treatments = new Map<SweepParameter, Choice>();

  /** `key` begins the names of its settings in the address. */
  constructor(parent: HTMLElement, private readonly study: Study, private readonly key: string) {
    const { parameters } = study, usual = Math.max(0, parameters.findIndex((it) => it.isNumeric));
    this.#baselines = parameters.filter(({ values }) => values.length > 1).flatMap((it) =>
      it.values.slice(0, it.values.length > MOST_BASELINES ? 1 : undefined).map((
        value,
      ): Setting => [it, value])
    );
    const differences = this.#baselines.map(([{ name }, value]) =>
      `difference from ${name} ${value}`
    );
    this.#axis = new Choice(`${key}.against`, "Against", parameters.map(({ name }) => name), usual);
    this.#shown = new Choice(`${key}.show`, "Show", ["values", ...differences]);
    this.#scale = new Choice(`${key}.scale`, "Scale", ["linear", "logarithmic"] as const);
    this.#offerTreatments();
    for (const choice of [this.#axis, this.#shown]) choice.onChange(() => this.#offerTreatments());
    for (const choice of [this.#axis, this.#shown, this.#scale]) {
      choice.onChange(() => this.#tell());
    }
    addStickyBar(
      parent,
      this.#axis.element,
      this.#others,
      this.#shown.element,
      this.#scale.element,
    );
  }

  get isLogarithmic(): boolean {
    return this.#scale.value === "logarithmic";
  }

  get selection(): Selection {
    const treatments = [...this.#treatments];
    return {
      axis: this.study.parameters[this.#axis.position]!,
      split: treatments.filter(([, { position }]) => position === A_LINE_EACH).map(([it]) => it),
      held: treatments.filter(([, { position }]) => position >= TREATMENTS.length)
        .map(([parameter, { value }]) => [parameter, value]),
      baseline: this.#baseline,
    };
  }

  get #baseline(): Setting | undefined {
    return this.#baselines[this.#shown.position - 1];
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
  }

  /** At first, parameters get a line for each value while the lines are few, and are held after. */
  #offerTreatments(): void {
    let lineCount = 1;
    const others = this.study.parameters.filter((_, at) => at !== this.#axis.position);
    this.#treatments = new Map(others.map((parameter) => {
      const { name } = parameter, [compared, baseline] = this.#baseline ?? [];
      const values = parameter.values.filter((value) =>
        parameter !== compared || value !== baseline
      );
      const fits = lineCount * values.length <= MOST_LINES_AT_FIRST;
      if (fits) lineCount *= values.length;
      const usual = fits ? A_LINE_EACH : TREATMENTS.length;
      const choice = new Choice(`${this.key}:${name}`, name, [...TREATMENTS, ...values], usual);
      choice.onChange(() => this.#tell());
      return [parameter, choice];
    }));
    this.#others.replaceChildren(...Array.from(this.#treatments.values(), (it) => it.element));
  }
}
