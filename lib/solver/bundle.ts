import { MinHeap } from "../base/min_heap.ts";
import type { Constraints } from "./constraints.ts";
import type { Deadlines } from "./deadlines.ts";
import type { Elements } from "./elements.ts";
import { BUNDLE, type Variables } from "./variables.ts";

/** The tables that a bundle shares with its solver. */
export interface Tables {
  readonly elements: Elements;
  readonly variables: Variables;
  readonly constraints: Constraints;
  readonly deadlines: Deadlines;
}

/** How many times its level a bundle reserves on the constraints that have the room. */
const HEADROOM = 2;
/** Reservations are tried again once the watched cells have cost this many passes over all. */
const PASSES_BETWEEN_RESERVATIONS = 4;
/** The clock is set back once it would cost dates this factor of their precision. */
const OLDEST_CLOCK = 16;

/**
 * Many members of one constraint, which the solver sees as one variable, so that a change of their
 * level costs nothing per member.
 *
 * They share a clock, the integral of their level, and each ends at a fixed reading of it. On each
 * constraint that they cross, one element, the cell, stands for all of theirs; the element after
 * the cell heads the list of those. Where there is room the cell's load is counted at a ceiling
 * above the level, and is left alone until the level passes that. The other cells are watched.
 */
export class Bundle {
  /** The variable that stands for the members. Its work left is minus the clock. */
  readonly variable: number;
  /** Keyed by the reading of the clock at which each ends. */
  readonly members: MinHeap;
  /** No member's bound is below this level. */
  lowestBoundLevel = Infinity;

  readonly #tables: Tables;
  readonly #cellsByConstraint = new Map<number, number>();
  readonly #watchedCells = new Set<number>();
  #ceiling: number;
  #watchedUpdateCount = 0;

  constructor(tables: Tables, bottleneck: number) {
    const { variables, constraints, deadlines } = this.#tables = tables;
    const variable = this.variable = variables.allocate();
    const level = constraints.levels[bottleneck]!;
    variables.levels[variable] = level;
    variables.boundLevels[variable] = Infinity;
    variables.bottlenecks[variable] = bottleneck;
    variables.elementCounts[variable] = BUNDLE;
    deadlines.assign(variable, 0);
    deadlines.setPace(variable, level);
    this.members = new MinHeap(deadlines.index);
    this.#ceiling = HEADROOM * level;
  }

  get level(): number {
    return this.#tables.variables.levels[this.variable]!;
  }

  /** Takes in a variable that has the bundle's bottleneck and level. */
  absorb(member: number): void {
    const { elements, variables, deadlines } = this.#tables;
    const first = variables.firstElements[member]!;
    for (let element = first; element < first + variables.elementCounts[member]!; element++) {
      const constraint = elements.constraints[element]!;
      const cell = this.#cellsByConstraint.get(constraint) ?? this.#addCell(constraint);
      elements.unlink(element);
      elements.append(cell + 1, element);
      this.#addToCell(cell, elements.coefficients[element]!);
    }
    variables.isBundled[member] = 1;
    this.lowestBoundLevel = Math.min(this.lowestBoundLevel, variables.boundLevels[member]!);
    deadlines.dates.delete(member);
    this.members.set(member, deadlines.workLeft(member) - deadlines.workLeft(this.variable));
    deadlines.noteChange(this.variable);
  }

  /** Makes a member a variable of its own again, at the same level. */
  release(member: number): void {
    const { elements, variables, constraints, deadlines } = this.#tables;
    const first = variables.firstElements[member]!;
    for (let element = first; element < first + variables.elementCounts[member]!; element++) {
      const constraint = elements.constraints[element]!;
      const cell = this.#cellsByConstraint.get(constraint)!;
      this.#addToCell(cell, -elements.coefficients[element]!);
      if (elements.unlink(element)) this.#removeCell(cell);
      elements.append(constraints.heads[constraint]!, element);
    }
    variables.isBundled[member] = 0;
    variables.levels[member] = this.level;
    deadlines.assign(member, this.workLeftOf(member));
    deadlines.noteChange(member);
    this.members.delete(member);
    deadlines.schedule(this.variable, this.members.firstKey);
  }

  workLeftOf(member: number): number {
    return this.members.keyOf(member) + this.#tables.deadlines.workLeft(this.variable);
  }

  /** Dates the end of the first member, after a change of level or of members. */
  reschedule(): void {
    const { deadlines } = this.#tables;
    deadlines.setPace(this.variable, this.level);
    const clock = -deadlines.workLeft(this.variable);
    if (clock > OLDEST_CLOCK * this.level * deadlines.now) {
      this.members.addToEveryKey(-clock);
      deadlines.addWork(this.variable, clock);
    }
    deadlines.schedule(this.variable, this.members.firstKey);
  }

  setLevel(level: number): void {
    const { elements, variables, constraints } = this.#tables;
    const change = level - this.level;
    this.#watchedUpdateCount += this.#watchedCells.size;
    const passes = this.#watchedUpdateCount / this.#cellsByConstraint.size;
    if (level > this.#ceiling || passes > PASSES_BETWEEN_RESERVATIONS) {
      this.#reserve(HEADROOM * level);
    }
    for (const cell of this.#watchedCells) {
      constraints.addLoad(elements.constraints[cell]!, elements.coefficients[cell]! * change);
    }
    variables.levels[this.variable] = level;
  }

  /** Counts the cell's load at the true level from now on. */
  watch(cell: number): void {
    if (this.#watchedCells.has(cell)) return;
    const { elements, constraints } = this.#tables;
    const reserved = elements.coefficients[cell]! * (this.#ceiling - this.level);
    constraints.loads[elements.constraints[cell]!]! -= reserved;
    this.#watchedCells.add(cell);
  }

  #reserve(ceiling: number): void {
    const { elements, constraints } = this.#tables;
    for (const cell of this.#cellsByConstraint.values()) {
      const countedLevel = this.#watchedCells.has(cell) ? this.level : this.#ceiling;
      const constraint = elements.constraints[cell]!;
      const load = constraints.loads[constraint]! +
        elements.coefficients[cell]! * (ceiling - countedLevel);
      if (load <= constraints.alarms[constraint]!) {
        constraints.loads[constraint] = load;
        this.#watchedCells.delete(cell);
      } else this.watch(cell);
    }
    this.#ceiling = ceiling;
    this.#watchedUpdateCount = 0;
  }

  #addToCell(cell: number, coefficient: number): void {
    const { elements: { coefficients, constraints: constraintOf }, constraints } = this.#tables;
    if (!this.#watchedCells.has(cell)) {
      const constraint = constraintOf[cell]!;
      const load = constraints.loads[constraint]! + coefficient * (this.#ceiling - this.level);
      if (load <= constraints.alarms[constraint]!) constraints.loads[constraint] = load;
      else this.watch(cell);
    }
    // The sum is kept in two parts: a million members may come and go, and leave only a few.
    const before = coefficients[cell]!;
    const sum = before + coefficient;
    const added = sum - before;
    const lost = (before - (sum - added)) + (coefficient - added) + coefficients[cell + 1]!;
    coefficients[cell] = sum + lost;
    coefficients[cell + 1] = lost - (coefficients[cell]! - sum);
  }

  #addCell(constraint: number): number {
    const { elements, constraints } = this.#tables;
    const cell = elements.allocate(2);
    elements.constraints[cell] = constraint;
    elements.variables[cell] = this.variable;
    elements.coefficients[cell] = 0;
    elements.coefficients[cell + 1] = 0;
    elements.append(constraints.heads[constraint]!, cell);
    elements.startList(cell + 1);
    this.#cellsByConstraint.set(constraint, cell);
    return cell;
  }

  #removeCell(cell: number): void {
    const { elements } = this.#tables;
    this.#cellsByConstraint.delete(elements.constraints[cell]!);
    this.#watchedCells.delete(cell);
    elements.unlink(cell);
    elements.release(cell, 2);
  }
}
