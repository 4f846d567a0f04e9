import { MinHeap } from "../../base/mod.ts";
import type { Constraints } from "./constraints.ts";
import type { Deadlines } from "./deadlines.ts";
import {
  ConstraintReal,
  Element,
  ElementReal,
  type Rows,
  Variable,
  VariableFlag,
  VariableReal,
} from "./rows.ts";
import type { Variables } from "./variables.ts";

/** What a bundle shares with its solver. */
export interface Tables {
  readonly rows: Rows;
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

/** The head of the list of the elements that a cell stands for. */
export function listOf(cell: number): number {
  return cell + Element.Size;
}

/**
 * Many members of one constraint, which the solver sees as one variable, so that a change of their
 * level costs nothing per member.
 *
 * They share a clock, the integral of their level, and each ends at a fixed reading of it. On each
 * constraint that they cross, one element, the cell, stands for all of theirs. Where there is room
 * the cell's load is counted at a ceiling above the level, and is left alone until the level passes
 * that. The other cells are watched.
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
  #ceiling = 0;
  #watchedUpdateCount = 0;

  constructor(tables: Tables, bottleneck: number) {
    const { rows, variables, deadlines } = this.#tables = tables;
    const variable = this.variable = variables.allocate(Variable.Size, VariableFlag.Bundle);
    const level = rows.reals[(bottleneck >> 1) + ConstraintReal.Level]!;
    rows.reals[(variable >> 1) + VariableReal.Level] = level;
    rows.reals[(variable >> 1) + VariableReal.BoundLevel] = Infinity;
    rows.ints[variable + Variable.Bottleneck] = bottleneck;
    deadlines.assign(variable, 0);
    deadlines.setPace(variable);
    this.members = new MinHeap(rows.heapIndex);
    this.#ceiling = HEADROOM * level;
  }

  get level(): number {
    return this.#tables.rows.reals[(this.variable >> 1) + VariableReal.Level]!;
  }

  /** Takes in a variable that has the bundle's bottleneck and level. */
  absorb(member: number): void {
    const { rows, deadlines } = this.#tables, end = rows.ints[member + Variable.End]!;
    for (let element = member + Variable.Size; element < end; element += Element.Size) {
      const constraint = rows.ints[element + Element.Constraint]!;
      const cell = this.#cellsByConstraint.get(constraint) ?? this.#addCell(constraint);
      rows.unlink(element);
      rows.append(listOf(cell), element);
      this.#addToCell(cell, this.#coefficientOf(element));
    }
    rows.ints[member + Variable.Flags]! |= VariableFlag.Bundled;
    const boundLevel = rows.reals[(member >> 1) + VariableReal.BoundLevel]!;
    this.lowestBoundLevel = Math.min(this.lowestBoundLevel, boundLevel);
    deadlines.dates.delete(member);
    this.members.set(member, deadlines.workLeft(member) - deadlines.workLeft(this.variable));
    deadlines.noteChange(this.variable);
  }

  /** Makes a member a variable of its own again, at the same level. */
  release(member: number): void {
    const { rows, deadlines } = this.#tables, end = rows.ints[member + Variable.End]!;
    for (let element = member + Variable.Size; element < end; element += Element.Size) {
      const constraint = rows.ints[element + Element.Constraint]!;
      const cell = this.#cellsByConstraint.get(constraint)!;
      this.#addToCell(cell, -this.#coefficientOf(element));
      if (rows.unlink(element)) this.#removeCell(cell);
      rows.append(constraint, element);
    }
    rows.ints[member + Variable.Flags]! &= ~VariableFlag.Bundled;
    rows.reals[(member >> 1) + VariableReal.Level] = this.level;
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
    deadlines.setPace(this.variable);
    const clock = -deadlines.workLeft(this.variable);
    if (clock > OLDEST_CLOCK * this.level * deadlines.now) {
      this.members.addToEveryKey(-clock);
      deadlines.addWork(this.variable, clock);
    }
    deadlines.schedule(this.variable, this.members.firstKey);
  }

  setLevel(level: number): void {
    const { rows, constraints } = this.#tables;
    const change = level - this.level;
    this.#watchedUpdateCount += this.#watchedCells.size;
    const passes = this.#watchedUpdateCount / this.#cellsByConstraint.size;
    if (level > this.#ceiling || passes > PASSES_BETWEEN_RESERVATIONS) {
      this.#reserve(HEADROOM * level);
    }
    for (const cell of this.#watchedCells) {
      const constraint = rows.ints[cell + Element.Constraint]!;
      constraints.addLoad(constraint, this.#coefficientOf(cell) * change);
    }
    rows.reals[(this.variable >> 1) + VariableReal.Level] = level;
  }

  /** Counts the cell's load at the true level from now on. */
  watch(cell: number): void {
    if (this.#watchedCells.has(cell)) return;
    const { ints, reals } = this.#tables.rows;
    const reserved = this.#coefficientOf(cell) * (this.#ceiling - this.level);
    reals[(ints[cell + Element.Constraint]! >> 1) + ConstraintReal.Load]! -= reserved;
    this.#watchedCells.add(cell);
  }

  #coefficientOf(element: number): number {
    return this.#tables.rows.reals[(element >> 1) + ElementReal.Coefficient]!;
  }

  #reserve(ceiling: number): void {
    for (const cell of this.#cellsByConstraint.values()) {
      const countedLevel = this.#watchedCells.has(cell) ? this.level : this.#ceiling;
      if (this.#addLoadIfRoom(cell, this.#coefficientOf(cell) * (ceiling - countedLevel))) {
        this.#watchedCells.delete(cell);
      } else this.watch(cell);
    }
    this.#ceiling = ceiling;
    this.#watchedUpdateCount = 0;
  }

  #addLoadIfRoom(cell: number, change: number): boolean {
    const { ints, reals } = this.#tables.rows, at = ints[cell + Element.Constraint]! >> 1;
    const load = reals[at + ConstraintReal.Load]! + change;
    const hasRoom = load <= reals[at + ConstraintReal.Alarm]!;
    if (hasRoom) reals[at + ConstraintReal.Load] = load;
    return hasRoom;
  }

  #addToCell(cell: number, coefficient: number): void {
    const reserved = coefficient * (this.#ceiling - this.level);
    if (!this.#watchedCells.has(cell) && !this.#addLoadIfRoom(cell, reserved)) this.watch(cell);
    // The sum is kept in two parts: a million members may come and go, and leave only a few.
    const { reals } = this.#tables.rows;
    const high = (cell >> 1) + ElementReal.Coefficient;
    const low = (listOf(cell) >> 1) + ElementReal.Coefficient;
    const before = reals[high]!, sum = before + coefficient, added = sum - before;
    const lost = (before - (sum - added)) + (coefficient - added) + reals[low]!;
    reals[high] = sum + lost;
    reals[low] = lost - (reals[high]! - sum);
  }

  #addCell(constraint: number): number {
    const { rows } = this.#tables, cell = rows.allocate(2 * Element.Size);
    rows.ints[cell + Element.Constraint] = constraint;
    rows.ints[cell + Element.Variable] = this.variable;
    rows.reals[(cell >> 1) + ElementReal.Coefficient] = 0;
    rows.reals[(listOf(cell) >> 1) + ElementReal.Coefficient] = 0;
    rows.append(constraint, cell);
    rows.startList(listOf(cell));
    this.#cellsByConstraint.set(constraint, cell);
    return cell;
  }

  #removeCell(cell: number): void {
    const { rows } = this.#tables;
    this.#cellsByConstraint.delete(rows.ints[cell + Element.Constraint]!);
    this.#watchedCells.delete(cell);
    rows.unlink(cell);
    rows.release(cell, 2 * Element.Size);
  }
}
