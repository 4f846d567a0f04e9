import { IntQueue } from "../../base/mod.ts";
import { Bundle, listOf, type Tables } from "./bundle.ts";
import { Constraint, ConstraintReal, Element, Variable, VariableReal } from "./rows.ts";

/** Decides when the members of a constraint become a bundle, and takes them out again. */
export class Bundles {
  readonly #tables: Tables;
  readonly #threshold: number;
  readonly #byConstraint = new Map<number, Bundle>();
  readonly #crowdedConstraints = new IntQueue();

  /** @param threshold This many members of one constraint are worth a bundle. */
  constructor(tables: Tables, threshold: number) {
    this.#tables = tables;
    this.#threshold = threshold;
  }

  on(constraint: number): Bundle | undefined {
    const hasOne = this.#tables.rows.ints[constraint + Constraint.HasBundle] === 1;
    return hasOne ? this.#byConstraint.get(constraint) : undefined;
  }

  /** The bundle that a variable is in, or stands for. */
  of(variable: number): Bundle {
    return this.#byConstraint.get(this.#tables.rows.ints[variable + Variable.Bottleneck]!)!;
  }

  noteSettled(constraint: number): void {
    if (this.#looseCount(constraint) >= this.#threshold) this.#crowdedConstraints.push(constraint);
  }

  /** To be called once every constraint is settled. */
  gatherCrowds(): void {
    while (this.#crowdedConstraints.length !== 0) this.#gather(this.#crowdedConstraints.shift());
  }

  release(member: number): void {
    const { rows, variables, deadlines } = this.#tables, bundle = this.of(member);
    bundle.release(member);
    if (bundle.members.size !== 0) return;
    const constraint = rows.ints[member + Variable.Bottleneck]!;
    this.#byConstraint.delete(constraint);
    rows.ints[constraint + Constraint.HasBundle] = 0;
    deadlines.dates.delete(bundle.variable);
    variables.release(bundle.variable);
  }

  /** Takes out every member that a cell stands for. */
  releaseCell(cell: number): void {
    const { ints, reals } = this.#tables.rows, head = listOf(cell);
    for (let element = ints[head + Element.Next]!; element !== head;) {
      const member = ints[element + Element.Variable]!;
      const bottleneck = ints[member + Variable.Bottleneck]!;
      element = ints[element + Element.Next]!;
      reals[(bottleneck >> 1) + ConstraintReal.BundleDebt]! += this.#threshold;
      this.release(member);
    }
  }

  /** Takes out the members whose bound keeps them from following the bundle to `level`. */
  releaseBounded(bundle: Bundle, level: number): void {
    bundle.lowestBoundLevel = Infinity;
    for (const member of bundle.members.ids()) {
      const boundLevel = this.#tables.rows.reals[(member >> 1) + VariableReal.BoundLevel]!;
      if (boundLevel <= level) this.release(member);
      else bundle.lowestBoundLevel = Math.min(bundle.lowestBoundLevel, boundLevel);
    }
  }

  /** How many of a constraint's members are outside its bundle. */
  #looseCount(constraint: number): number {
    const bundledCount = this.on(constraint)?.members.size ?? 0;
    return this.#tables.rows.ints[constraint + Constraint.MemberCount]! - bundledCount;
  }

  #gather(constraint: number): void {
    const { rows } = this.#tables, looseCount = this.#looseCount(constraint);
    if (looseCount < this.#threshold) return;
    const debt = (constraint >> 1) + ConstraintReal.BundleDebt;
    if (rows.reals[debt]! > 0) {
      rows.reals[debt]! -= looseCount;
      return;
    }
    const bundle = this.on(constraint) ?? new Bundle(this.#tables, constraint);
    this.#byConstraint.set(constraint, bundle);
    rows.ints[constraint + Constraint.HasBundle] = 1;
    for (let element = rows.ints[constraint + Element.Next]!; element !== constraint;) {
      const variable = rows.ints[element + Element.Variable]!;
      element = rows.ints[element + Element.Next]!;
      const isMember = rows.ints[variable + Variable.Bottleneck] === constraint;
      if (isMember && variable !== bundle.variable) bundle.absorb(variable);
    }
  }
}
