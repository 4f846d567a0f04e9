import { int } from "../../memory.ts";

/** What all variables together ask of one limit. */
export class Column {
  /** In a pass: the capacity that stopped variables leave, and the coefficients of those that rise. */
  spare: number = 0;
  risingSum: number = 0;
  /** A sum under this is what rounding has left of nothing. */
  noise: number = 0;
  /** Among the open columns of a pass. */
  place: int = 0;
  /** The sum of all coefficients. */
  total: number = 0;
  /** It is infinite for a bound. */
  capacity: number = 0;
  /** It is infinite for a constraint. */
  boundLevel: number = 0;
  /** The capacity that no limit has reserved for its members. With some left, it is not reached. */
  room: number = 0;
  /** The coefficients that are on their way from one row to another. */
  movingSum: number = 0;
  /** Whether the passes follow it. */
  isWatched: boolean = false;
  /** For how many passes it has had room. */
  idleCount: int = 0;

  /** @param index That of its limit. */
  constructor(readonly index: int) {}

  get isOverlooked(): boolean {
    return !this.isWatched && this.room < 0;
  }

  /** Makes it that of a new limit. A bound never has room, and so comes to be watched. */
  reset(capacity: number, boundLevel: number): void {
    this.total = 0;
    this.noise = Infinity;
    this.capacity = capacity;
    this.boundLevel = boundLevel;
    this.room = capacity === Infinity ? -Infinity : capacity;
    this.isWatched = false;
  }

  /** At the start of a pass, all variables rise. */
  start(): void {
    this.spare = this.capacity;
    this.risingSum = this.total;
  }

  /** Variables whose coefficients add up to `sum` stop rising at `level`. */
  stop(sum: number, level: number): void {
    this.spare -= sum * level;
    this.risingSum -= sum;
  }
}
