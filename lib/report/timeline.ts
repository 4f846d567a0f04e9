/** Reads the ranks, states and messages of a Paje file, ours or SimGrid's. */

import { numberIn } from "../base/mod.ts";
import { BlockList } from "./blocks.ts";
import type { Timeline } from "./model.ts";
import { type PajeEvent, readPajeEvents } from "./paje_events.ts";

/** The nested states of one type in one container. The innermost is the one that is drawn. */
interface Stack {
  readonly states: number[];
  sinceDate: number;
}

interface Container {
  readonly id: number;
  readonly name: string;
  readonly stacks: Map<StateType, Stack>;
}

interface StateType {
  readonly name: string;
  readonly blocks: BlockList;
  readonly stateNames: string[];
  /** The number of each state, by its alias and by its name. */
  readonly states: Map<string, number>;
}

interface LinkEnd {
  readonly date: number;
  readonly container: number;
  readonly sizeBytes: number;
}

export function readTimeline(path: string): Timeline {
  const builder = new TimelineBuilder();
  return builder.finish(path, readPajeEvents(path, (event) => builder.take(event)));
}

/** Files `entity` under the alias that the event gives it, and under its name if that is free. */
function register<T>(table: Map<string, T>, event: PajeEvent, entity: T): void {
  const name = event.text("Name");
  table.set(event.optional("Alias") ?? name, entity);
  if (!table.has(name)) table.set(name, entity);
}

function lookUp<T>(table: Map<string, T>, event: PajeEvent, field: string): T {
  const entity = table.get(event.text(field));
  if (entity !== undefined) return entity;
  throw event.fault(`Unknown ${field} "${event.text(field)}": define it on an earlier line`);
}

class TimelineBuilder {
  readonly #containers: Container[] = [];
  readonly #containersByKey = new Map<string, Container>();
  readonly #types = new Map<string, StateType>();
  readonly #messages = new BlockList();
  readonly #sizesBytes: number[] = [];
  readonly #linkStarts = new Map<string, LinkEnd>();
  readonly #linkEnds = new Map<string, LinkEnd>();
  #replacedLinks = 0;
  #endDate = 0;

  take(event: PajeEvent): void {
    switch (event.definition.name) {
      case "PajePushState":
      case "PajePopState":
      case "PajeSetState":
      case "PajeResetState":
        return this.#changeState(event);
      case "PajeStartLink":
        return this.#link(event, true);
      case "PajeEndLink":
        return this.#link(event, false);
      case "PajeDefineStateType": {
        const name = event.text("Name"), blocks = new BlockList();
        return register(this.#types, event, { name, blocks, stateNames: [], states: new Map() });
      }
      case "PajeDefineEntityValue": {
        const type = this.#types.get(event.text("Type"));
        return type && register(type.states, event, stateOf(type, event.text("Name"), true));
      }
      case "PajeCreateContainer": {
        const created = {
          id: this.#containers.length,
          name: event.text("Name"),
          stacks: new Map(),
        };
        this.#containers.push(created);
        return register(this.#containersByKey, event, created);
      }
      case "PajeDestroyContainer":
        this.#close(lookUp(this.#containersByKey, event, "Name"), this.#dateOf(event));
    }
  }

  finish(name: string, isMarkedPartial: boolean): Timeline {
    const unclosed = this.#containers.filter((container) => this.#close(container, this.#endDate));
    const isPartial = isMarkedPartial || unclosed.length > 0;
    const [type, ...others] = [...new Set(this.#types.values())]
      .sort((one, other) => other.blocks.length - one.blocks.length);
    const { compare } = new Intl.Collator("en", { numeric: true });
    const ranks = this.#containers.filter(({ stacks }) => type !== undefined && stacks.has(type))
      .sort((one, other) => compare(one.name, other.name));
    const rankOf = new Int32Array(this.#containers.length).fill(-1);
    ranks.forEach(({ id }, rank) => rankOf[id] = rank);
    const blocks = (type?.blocks ?? new BlockList()).sorted();
    // SimGrid also writes the platform's topology as links, between containers that are not ranks.
    const order = this.#messages.order((from, to) => rankOf[from]! >= 0 && rankOf[to]! >= 0);
    const sizesBytes = Float64Array.from(order, (message) => this.#sizesBytes[message]!);
    const messages = { ...this.#messages.sorted(order), sizesBytes };
    for (const column of [blocks.rows, messages.rows, messages.items]) {
      column.set(column.map((id) => rankOf[id]!));
    }
    const unpaired = this.#linkStarts.size + this.#linkEnds.size + this.#replacedLinks;
    const notes = [
      ...isPartial ? ["Partial timeline: it ends before every rank had finished."] : [],
      ...unpaired > 0 ? [`Ends of messages left out, since they have no match: ${unpaired}.`] : [],
      ...others.filter(({ blocks }) => blocks.length > 0)
        .map(({ name }) => `States of the type ${name} are not drawn.`),
    ];
    return {
      name,
      isPartial,
      notes,
      ranks: ranks.map(({ name }) => name),
      states: type?.stateNames ?? [],
      isMpi: type?.name === "MPI_STATE",
      endDate: this.#endDate,
      blocks,
      messages,
    };
  }

  #dateOf(event: PajeEvent): number {
    const { date } = event;
    this.#endDate = Math.max(this.#endDate, date);
    return date;
  }

  #changeState(event: PajeEvent): void {
    const container = lookUp(this.#containersByKey, event, "Container");
    const type = lookUp(this.#types, event, "Type"), date = this.#dateOf(event);
    let stack = container.stacks.get(type);
    if (stack === undefined) container.stacks.set(type, stack = { states: [], sinceDate: date });
    if (date < stack.sinceDate) {
      throw event.fault(`${container.name} goes back in time here: sort the events by date`);
    }
    advance(container, type, stack, date);
    const { name } = event.definition;
    if (name === "PajePopState") return void stack.states.pop();
    if (name !== "PajePushState") stack.states.length = 0;
    if (name !== "PajeResetState") stack.states.push(stateOf(type, event.text("Value"), false));
  }

  /** Ends its states, and says whether it had any. */
  #close(container: Container, date: number): boolean {
    let wasOpen = false;
    for (const [type, stack] of container.stacks) {
      advance(container, type, stack, date);
      if (stack.states.splice(0).length > 0) wasOpen = true;
    }
    return wasOpen;
  }

  /** Either end of a link may come first. */
  #link(event: PajeEvent, isStart: boolean): void {
    const field = isStart ? "StartContainer" : "EndContainer";
    const container = lookUp(this.#containersByKey, event, field).id;
    const sizeBytes = numberIn(event.optional("Size") ?? "");
    const here = { date: this.#dateOf(event), container, sizeBytes };
    const key = `${event.text("Type")} ${event.text("Key")}`;
    const alike = isStart ? this.#linkStarts : this.#linkEnds;
    const opposite = isStart ? this.#linkEnds : this.#linkStarts, there = opposite.get(key);
    if (there === undefined) {
      if (alike.has(key)) this.#replacedLinks++;
      return void alike.set(key, here);
    }
    opposite.delete(key);
    const start = isStart ? here : there, end = isStart ? there : here;
    this.#messages.add(start.date, end.date, start.container, 1, end.container);
    this.#sizesBytes.push(start.sizeBytes >= 0 ? start.sizeBytes : NaN);
  }
}

function advance(container: Container, type: StateType, stack: Stack, date: number): void {
  const state = stack.states.at(-1);
  if (state !== undefined && date > stack.sinceDate) {
    type.blocks.add(stack.sinceDate, date, container.id, 1, state);
  }
  stack.sinceDate = date;
}

/** A state may be used with no definition. A definition's name is never another state's alias. */
function stateOf(type: StateType, word: string, isName: boolean): number {
  const known = type.states.get(word);
  if (known !== undefined && (!isName || type.stateNames[known] === word)) return known;
  const state = type.stateNames.push(word) - 1;
  if (known === undefined) type.states.set(word, state);
  return state;
}
