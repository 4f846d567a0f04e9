/**
 * The records of the max-min solver. A variable's level is its rate times its penalty, and its work
 * is counted so that it does `level` of it each second.
 */

import { Heap, HeapNode } from "../collections/heap.ts";
import { QueueNode } from "../collections/keyed_queues.ts";
import { List } from "../collections/list.ts";
import { int } from "../memory.ts";

/** As a fill level: the load has changed since the fill level was found. */
export const STALE: number = -1;
/** As a slot: the dense method does not have the variable. */
export const NO_SLOT: int = -1;

/** A non-zero entry in the matrix of variables by constraints. */
export class Element {
  /** Weight over penalty: what one unit of the variable's level takes from the constraint. */
  coefficient: number = 0;
  variable!: Variable;
  constraint!: Constraint;
  /** In the elements of its constraint, or in the members of its cell. */
  position: int = 0;
  /** The next element of the same variable. */
  sibling: Element | null = null;
  /** The cell that stands for it, or whose own element it is. */
  cell: Cell | null = null;
  /** In the loose members of its constraint, while it is one. */
  memberPosition: int = 0;

  join(list: List<Element>): void {
    this.position = list.length;
    list.push(this);
  }

  /** The last of the list takes its place. */
  leave(list: List<Element>): void {
    const last = list.pop();
    list.set(this.position, last);
    last.position = this.position;
  }
}

/** A capacity that variables share. While it is dirty, it is in the solver's queue. */
export class Constraint extends HeapNode {
  /** How many variables it holds back: those are its members. */
  memberCount: int = 0;
  /** A running sum, which each reading of all the elements sets right. */
  load: number = 0;
  /** A load above this makes it dirty: the capacity, or any load once it is full or queued. */
  alarm: number = 0;
  /** So does a load below this. The two lie round the capacity while it has a margin. */
  lowAlarm: number = -Infinity;
  /** No variable on it but a member has a higher level. It is infinite unless it is full. */
  highestOther: number = Infinity;
  coefficientSum: number = 0;
  /** The level of the members, or infinity when it has none. */
  level: number = Infinity;
  /** While it is queued: the level at which it fills, or negative if that is not known. */
  fillLevel: number = STALE;
  /** Its key in the queue, or infinity when it is not in it. */
  key: number = Infinity;
  /** How many members it must move one by one before a group is worth its making. */
  groupDebt: number = 1;
  /** The group that some of its members are in, how many are, and its place among the bottlenecks. */
  group: FlowGroup | null = null;
  groupedCount: int = 0;
  groupPosition: int = 0;
  /** The cell on it that was last looked for, if that is still there. */
  latestCell: Cell | null = null;
  /** The latest solve in which it was parted from a group. It joins none until the next. */
  partingSolve: number = -1;
  /** The solve that last gave it a margin, or -1 if it is not among those to review. */
  marginSolve: number = -1;
  /** How many fill levels were found from its running load since that was set right. */
  shortcutCount: int = 0;
  /** Under the dense method: its index among the limits, or 0, and how many variables use it. */
  limitIndex: int = 0;
  denseCount: int = 0;
  /** The elements of its started variables, in no order. */
  readonly elements: List<Element> = new List<Element>();
  /** Those of its members that are in no group. */
  readonly looseMembers: List<Element> = new List<Element>();

  constructor(public capacity: number, readonly id: int) {
    super();
  }

  /** Whether any started variable uses it. */
  get isInUse(): boolean {
    return this.elements.length !== 0 || this.denseCount !== 0;
  }

  get hasMargin(): boolean {
    return this.lowAlarm > 0;
  }

  /** Whether it is full, and shares its level with no other constraint through a group. */
  get hasOwnLevel(): boolean {
    const group = this.group;
    return this.memberCount !== 0 && (group === null || group.bottlenecks.length === 1);
  }

  addLooseMember(element: Element): void {
    element.memberPosition = this.looseMembers.length;
    this.looseMembers.push(element);
  }

  deleteLooseMember(element: Element): void {
    const last = this.looseMembers.pop();
    this.looseMembers.set(element.memberPosition, last);
    last.memberPosition = element.memberPosition;
  }
}

/** An amount of work that takes a share of some constraints. Once timed, it is in a heap of ends. */
export class Variable extends HeapNode {
  /** The full constraint that holds it back: none when it is at its bound, or stands for a group. */
  bottleneck: Constraint | null = null;
  /** 0 unless the sparse method has it. In a group it is out of date: see the group's. */
  level: number = 0;
  boundLevel: number = Infinity;
  firstElement: Element | null = null;
  /** The group that it stands for, if it is no variable of a user's. */
  standsFor: FlowGroup | null = null;
  /** Whether it is a member of its bottleneck's group. */
  isGrouped: boolean = false;
  /** Whether it is in the list of those to time again. That outlasts its removal and reuse. */
  isChanged: boolean = false;
  /** Whether it has work: it was not removed since it was created or repeated. */
  isBusy: boolean = false;
  /** Whether it outlasts its removal. */
  isKept: boolean = false;
  nextChanged: Variable | null = null;
  nextUnused: Variable | null = null;
  /** The work that was left at `countedAt`. It has fallen at `timedLevel` since. */
  workLeft: number = 0;
  countedAt: number = 0;
  timedLevel: number = 0;
  /** It is noted only in an approximate run. */
  startedAt: number = 0;
  /** Rates on one bottleneck are in inverse proportion to this. */
  penalty: number = 1;
  /** A number of its user's choice. */
  tag: int = 0;
  elementCount: int = 0;
  /** Its number in the dense method's tables. */
  slot: int = NO_SLOT;

  /** Whether the sparse method has it, or it stands for a group that has members. */
  get isStarted(): boolean {
    return this.level !== 0;
  }

  /** Its element on its bottleneck, which it must have. */
  get heldElement(): Element {
    let element = this.firstElement!;
    while (element.constraint !== this.bottleneck) element = element.sibling!;
    return element;
  }
}

/**
 * Many members of one constraint, or of several that are tied, which the solver sees as one
 * variable, so that a change of their level costs nothing per member. They share a clock, the
 * integral of their level, and each ends at a fixed reading of it.
 */
export class FlowGroup {
  /** The variable that stands for the members. Its work left is minus the clock. */
  readonly variable: Variable = new Variable();
  /** Keyed by the reading of the clock at which each ends. */
  readonly members: Heap<Variable> = new Heap<Variable>();
  /** The constraints that hold its members back. All are full at its level. */
  readonly bottlenecks: List<Constraint> = new List<Constraint>();
  /** No member's bound is below this level. */
  lowestBoundLevel: number = Infinity;
  /** The level at which the load of a cell is counted, unless the cell is watched. */
  ceiling: number = 0;
  readonly cells: List<Cell> = new List<Cell>();
  /** The watched cells come first in `cells`. */
  watchedCount: int = 0;
  /** How many times a watched cell was updated since the last reservation. */
  watchedUpdateCount: number = 0;

  constructor(readonly id: int) {
    this.variable.standsFor = this;
  }
}

/** What a group asks of one constraint: a single element stands for those of all its members. */
export class Cell {
  readonly element: Element = new Element();
  readonly members: List<Element> = new List<Element>();
  /** What rounding has taken from the element's coefficient, which is a running sum. */
  lostCoefficient: number = 0;
  /** In its group's `cells`. */
  position: int = 0;
  node!: QueueNode<Cell>;
}
