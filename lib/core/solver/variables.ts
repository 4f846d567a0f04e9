import { grown, grownRecords, int, newReals, newRecords, Reals, Records } from "../memory.ts";
import { Constraint, Element, Variable } from "./records.ts";

/** What a new variable uses. It is filled again for each. */
export class Usage {
  count: int = 0;
  /** Rates on one bottleneck are in inverse proportion to this. */
  penalty: number = 1;
  /** The highest rate: positive, and finite by the time that a variable is made. */
  bound: number = Infinity;
  constraints: Records<Constraint> = newRecords<Constraint>(30);
  weights: Reals = newReals(30);

  clear(): void {
    this.count = 0;
    this.penalty = 1;
    this.bound = Infinity;
  }

  /** Each constraint may be added once. */
  add(constraint: Constraint, weight: number): void {
    if (this.count === this.weights.length) {
      this.constraints = grownRecords(this.constraints, 2 * this.count);
      this.weights = grown(this.weights, 2 * this.count);
    }
    this.constraints[this.count] = constraint;
    this.weights[this.count++] = weight;
  }
}

/**
 * Makes and unmakes variables, which changes no rate. A variable is pooled with its elements, so
 * that they stay side by side in memory.
 */
export class Variables {
  /** By their count of elements, the first unused variable. Others follow by `nextUnused`. */
  private unused: Records<Variable | null> = newRecords<Variable | null>(30);

  /** A variable that is done once its rate has added up to `amount`. It waits to be started. */
  create(usage: Usage, amount: number): Variable {
    const variable = this.take(usage.count), penalty = usage.penalty;
    let element = variable.firstElement;
    for (let index = 0; element !== null; index++) {
      element.constraint = usage.constraints[index]!;
      element.coefficient = usage.weights[index]! / penalty;
      element = element.sibling;
    }
    variable.penalty = penalty;
    variable.boundLevel = usage.bound * penalty;
    return withWork(variable, amount);
  }

  /** Like `create` with the usage of a kept variable: that very one, or a copy if it is busy. */
  repeat(kept: Variable, amount: number): Variable {
    return withWork(kept.isBusy ? this.copy(kept) : kept, amount);
  }

  /** Ends the keeping of a variable. */
  forget(kept: Variable): void {
    kept.isKept = false;
    if (!kept.isBusy) this.release(kept);
  }

  /** For the solver: takes back a variable that has no share and is not kept. */
  release(variable: Variable): void {
    variable.nextUnused = this.unused[variable.elementCount] as Variable | null;
    this.unused[variable.elementCount] = variable;
  }

  private take(elementCount: int): Variable {
    if (elementCount >= this.unused.length) {
      this.unused = grownRecords(this.unused, 2 * elementCount);
    }
    const variable = this.unused[elementCount] as Variable | null;
    if (variable === null) return newVariable(elementCount);
    this.unused[elementCount] = variable.nextUnused;
    return variable;
  }

  private copy(model: Variable): Variable {
    const copy = this.take(model.elementCount);
    let from = model.firstElement, to = copy.firstElement;
    while (from !== null && to !== null) {
      to.constraint = from.constraint;
      to.coefficient = from.coefficient;
      from = from.sibling;
      to = to.sibling;
    }
    copy.penalty = model.penalty;
    copy.boundLevel = model.boundLevel;
    return copy;
  }
}

function newVariable(elementCount: int): Variable {
  const variable = new Variable();
  variable.elementCount = elementCount;
  let last: Element | null = null;
  for (let index = 0; index < elementCount; index++) {
    const element = new Element();
    element.variable = variable;
    if (last === null) variable.firstElement = element;
    else last.sibling = element;
    last = element;
  }
  return variable;
}

function withWork(variable: Variable, amount: number): Variable {
  variable.isBusy = true;
  variable.workLeft = amount * variable.penalty;
  variable.timedLevel = 0;
  return variable;
}
