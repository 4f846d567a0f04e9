import { KeyedQueues, QueueNode } from "../../collections/keyed_queues.ts";
import { List } from "../../collections/list.ts";
import { int } from "../../memory.ts";
import { Constraints } from "./constraints.ts";
import { Cell, Constraint, Element, FlowGroup } from "../records.ts";

/** How many times its level a group reserves on the constraints that have the room. */
export const HEADROOM: number = 2;
/** Reservations are tried again once the watched cells have cost this many passes over all. */
const PASSES_BETWEEN_RESERVATIONS: number = 4;

/**
 * The load that groups put on constraints. Where there is room, a cell's load is counted at a
 * ceiling above its group's level, and is left alone until the level passes that. This overstates
 * the load, so it can make a constraint dirty for nothing, but never hide that one is. The other
 * cells are watched: they follow each change of level.
 */
export class Cells {
  /** By the ids of a group and of the cell's constraint. */
  private readonly byConstraints: KeyedQueues<Cell> = new KeyedQueues<Cell>();
  private readonly unused: List<Cell> = new List<Cell>();

  constructor(private readonly constraints: Constraints) {}

  find(group: FlowGroup, constraint: Constraint): Cell | null {
    const latest = constraint.latestCell;
    if (latest !== null && latest.element.variable === group.variable) return latest;
    const node = this.byConstraints.first(group.id, constraint.id, 0, 0);
    return constraint.latestCell = node === null ? null : node.item;
  }

  /** Moves a member's element from its constraint into the group's cell there. */
  absorb(group: FlowGroup, element: Element): void {
    const known = this.find(group, element.constraint);
    const cell = known === null ? this.add(group, element.constraint) : known;
    element.leave(element.constraint.elements);
    element.join(cell.members);
    element.cell = cell;
    this.addCoefficient(group, cell, element.coefficient);
  }

  /** Undoes `absorb`. */
  release(group: FlowGroup, element: Element): void {
    const cell = element.cell!;
    element.cell = null;
    this.addCoefficient(group, cell, -element.coefficient);
    element.leave(cell.members);
    element.join(element.constraint.elements);
    if (cell.members.length === 0) this.remove(group, cell);
  }

  /** Moves a group to another level. */
  setLevel(group: FlowGroup, level: number): void {
    const change = level - group.variable.level, cells = group.cells;
    group.watchedUpdateCount += group.watchedCount;
    const isDue = group.watchedUpdateCount > PASSES_BETWEEN_RESERVATIONS * cells.length;
    if (level > group.ceiling || isDue) this.reserve(group, HEADROOM * level);
    for (let index = 0; index < group.watchedCount; index++) {
      const element = cells.at(index).element, constraint = element.constraint;
      this.constraints.addLoad(constraint, element.coefficient * change);
      if (constraint.group !== group) this.constraints.noteOther(constraint, level);
    }
    group.variable.level = level;
  }

  /** Counts a cell's load at its group's true level from now on. */
  watch(group: FlowGroup, cell: Cell): void {
    if (cell.position < group.watchedCount) return;
    const element = cell.element;
    element.constraint.load -= element.coefficient * (group.ceiling - group.variable.level);
    moveCell(group, cell, group.watchedCount++);
  }

  private reserve(group: FlowGroup, ceiling: number): void {
    const cells = group.cells, watchedCount = group.watchedCount;
    group.watchedCount = 0;
    // A cell that moves changes places with one that has had its turn.
    for (let index = 0; index < cells.length; index++) {
      const cell = cells.at(index), element = cell.element;
      const countedLevel = index < watchedCount ? group.variable.level : group.ceiling;
      if (addLoadIfRoom(element.constraint, element.coefficient * (ceiling - countedLevel))) {
        continue;
      }
      element.constraint.load -= element.coefficient * (countedLevel - group.variable.level);
      moveCell(group, cell, group.watchedCount++);
    }
    group.ceiling = ceiling;
    group.watchedUpdateCount = 0;
  }

  private addCoefficient(group: FlowGroup, cell: Cell, coefficient: number): void {
    const element = cell.element, reserved = coefficient * (group.ceiling - group.variable.level);
    if (cell.position >= group.watchedCount && !addLoadIfRoom(element.constraint, reserved)) {
      this.watch(group, cell);
    }
    // The sum is kept in two parts: a million members may come and go, and leave only a few.
    const before = element.coefficient, sum = before + coefficient, added = sum - before;
    const lost = (before - (sum - added)) + (coefficient - added) + cell.lostCoefficient;
    element.coefficient = sum + lost;
    cell.lostCoefficient = lost - (element.coefficient - sum);
  }

  private add(group: FlowGroup, constraint: Constraint): Cell {
    const cell = this.unused.length === 0 ? newCell() : this.unused.pop(), element = cell.element;
    element.variable = group.variable;
    element.constraint = constraint;
    element.coefficient = 0;
    element.join(constraint.elements);
    cell.lostCoefficient = 0;
    cell.position = group.cells.length;
    group.cells.push(cell);
    this.byConstraints.pushBehind(null, cell.node, group.id, constraint.id, 0, 0);
    return cell;
  }

  private remove(group: FlowGroup, cell: Cell): void {
    if (cell.position < group.watchedCount) moveCell(group, cell, --group.watchedCount);
    moveCell(group, cell, group.cells.length - 1);
    this.unused.push(group.cells.pop());
    this.byConstraints.remove(cell.node);
    cell.element.constraint.latestCell = null;
    cell.element.leave(cell.element.constraint.elements);
  }
}

function newCell(): Cell {
  const cell = new Cell();
  cell.element.cell = cell;
  cell.node = new QueueNode<Cell>(cell);
  return cell;
}

/** Makes a cell change places with the one at `position`. */
function moveCell(group: FlowGroup, cell: Cell, position: int): void {
  const other = group.cells.at(position);
  group.cells.set(cell.position, other);
  other.position = cell.position;
  group.cells.set(position, cell);
  cell.position = position;
}

function addLoadIfRoom(constraint: Constraint, change: number): boolean {
  const hasRoom = constraint.memberCount === 0 && constraint.load + change <= constraint.alarm;
  if (hasRoom) constraint.load += change;
  return hasRoom;
}
