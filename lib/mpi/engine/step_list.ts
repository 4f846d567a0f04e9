import type { StepKind, Steps } from "../collectives/steps.ts";
import { Context, type Group } from "../group.ts";

/** A step is two numbers: its peer above its kind, and then its size. */
const enum Step {
  KindBits = 3,
  KindMask = 7,
  Length = 2,
}

/** The steps of the collective that one rank is in, and how far it has come. */
export class StepList implements Steps {
  context: number = Context.Collectives;
  #members: Int32Array | undefined = undefined;
  /** Not a typed array, whose sizes would come back boxed even when they are small. */
  readonly #values: number[] = [];
  #end = 0;
  #current = 0;

  get isOver(): boolean {
    return this.#current === this.#end;
  }

  get kind(): StepKind {
    return this.#values[this.#current]! & Step.KindMask;
  }

  get peer(): number {
    return this.#values[this.#current]! >> Step.KindBits;
  }

  get sizeBytes(): number {
    return this.#values[this.#current + 1]!;
  }

  advance(): void {
    this.#current += Step.Length;
  }

  /** Steps are added with peers of the group, and read with those of the application. */
  clear(group?: Group): void {
    this.context = (group?.context ?? 0) + Context.Collectives;
    this.#members = group?.members;
    this.#current = this.#end = 0;
  }

  add(kind: StepKind, peer: number, sizeBytes: number): void {
    const end = this.#end, rank = this.#members === undefined ? peer : this.#members[peer]!;
    this.#values[end] = rank << Step.KindBits | kind;
    this.#values[end + 1] = sizeBytes;
    this.#end = end + Step.Length;
  }
}
