import type { Deadlines } from "./deadlines.ts";
import {
  Element,
  ElementReal,
  NONE,
  type Rows,
  Variable,
  VariableFlag,
  VariableReal,
} from "./rows.ts";

/** What a new variable uses: the first `count` entries of two columns. */
export interface Usage {
  /** Each constraint at most once. */
  readonly constraints: Int32Array;
  readonly weights: Float64Array;
  readonly count: number;
  /** Rates on one bottleneck are in inverse proportion to this. */
  readonly penalty: number;
  /** The highest rate: positive and finite. */
  readonly bound: number;
}

/** Makes and unmakes the variables of a max-min solver. None of this changes a rate. */
export class Variables {
  readonly #rows: Rows;
  readonly #deadlines: Deadlines;

  constructor(rows: Rows, deadlines: Deadlines) {
    this.#rows = rows;
    this.#deadlines = deadlines;
  }

  /** A variable that is done once its rate has added up to `amount`. It waits to be started. */
  create({ constraints, weights, count, penalty, bound }: Usage, amount: number): number {
    const variable = this.allocate(Variable.Size + count * Element.Size, VariableFlag.Busy);
    const { ints, reals } = this.#rows;
    for (let index = 0; index < count; index++) {
      const element = variable + Variable.Size + index * Element.Size;
      ints[element + Element.Variable] = variable;
      ints[element + Element.Constraint] = constraints[index]!;
      reals[(element >> 1) + ElementReal.Coefficient] = weights[index]! / penalty;
    }
    reals[(variable >> 1) + VariableReal.Penalty] = penalty;
    reals[(variable >> 1) + VariableReal.BoundLevel] = bound * penalty;
    this.#deadlines.assign(variable, amount * penalty);
    return variable;
  }

  /** From now on the variable outlasts its removal, so that it can be repeated. */
  keep(variable: number): void {
    this.#rows.ints[variable + Variable.Flags]! |= VariableFlag.Kept;
  }

  /** Undoes `keep`. */
  forget(kept: number): void {
    const flags = this.#rows.ints[kept + Variable.Flags]! &= ~VariableFlag.Kept;
    if ((flags & VariableFlag.Busy) === 0) this.release(kept);
  }

  /** Like `create` with the usage of a kept variable: that very one, or a copy if it is busy. */
  repeat(kept: number, amount: number): number {
    const { ints, reals } = this.#rows, flags = ints[kept + Variable.Flags]!;
    const work = amount * reals[(kept >> 1) + VariableReal.Penalty]!;
    ints[kept + Variable.Flags] = flags | VariableFlag.Busy;
    const variable = (flags & VariableFlag.Busy) === 0 ? kept : this.#copy(kept);
    this.#deadlines.assign(variable, work);
    return variable;
  }

  tagOf(variable: number): number {
    return this.#rows.ints[variable + Variable.Tag]!;
  }

  setTag(variable: number, tag: number): void {
    this.#rows.ints[variable + Variable.Tag] = tag;
  }

  /** A variable's constraints, each with the weight that it was created with. */
  weightsOf(variable: number): [constraint: number, weight: number][] {
    const { ints, reals } = this.#rows, weights: [number, number][] = [];
    const penalty = reals[(variable >> 1) + VariableReal.Penalty]!;
    const end = ints[variable + Variable.End]!;
    for (let element = variable + Variable.Size; element < end; element += Element.Size) {
      const coefficient = reals[(element >> 1) + ElementReal.Coefficient]!;
      weights.push([ints[element + Element.Constraint]!, coefficient * penalty]);
    }
    return weights;
  }

  /** For the solver: a row that is not started. */
  allocate(size: number, flags: number): number {
    const variable = this.#rows.allocate(size), { ints } = this.#rows;
    ints[variable + Variable.Bottleneck] = NONE;
    ints[variable + Variable.End] = variable + size;
    ints[variable + Variable.Flags] = ints[variable + Variable.Flags]! & VariableFlag.Changed |
      flags;
    return variable;
  }

  /** For the solver: frees a row that takes no share. */
  release(variable: number): void {
    const rows = this.#rows;
    rows.reals[(variable >> 1) + VariableReal.Level] = 0;
    rows.release(variable, rows.ints[variable + Variable.End]! - variable);
  }

  #copy(model: number): number {
    const size = this.#rows.ints[model + Variable.End]! - model;
    const copy = this.allocate(size, VariableFlag.Busy), { ints, reals } = this.#rows;
    const from = model >> 1, to = copy >> 1;
    for (let offset: number = Variable.Size; offset < size; offset += Element.Size) {
      const coefficient = (offset >> 1) + ElementReal.Coefficient;
      ints[copy + offset + Element.Variable] = copy;
      ints[copy + offset + Element.Constraint] = ints[model + offset + Element.Constraint]!;
      reals[to + coefficient] = reals[from + coefficient]!;
    }
    reals[to + VariableReal.Penalty] = reals[from + VariableReal.Penalty]!;
    reals[to + VariableReal.BoundLevel] = reals[from + VariableReal.BoundLevel]!;
    return copy;
  }
}
