/** Ties profiles to hosts and links: by attributes such as `speed_file`, and by `<trace_connect>`. */

import { dirname } from "@std/path";
import { InputError, type Place, suggestion, type Warn } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import { pathFrom, readInputText, statusOf } from "../../base/io/mod.ts";
import { declaredTwice } from "../hosts.ts";
import type { CableEnds } from "../links.ts";
import {
  checkValues,
  parseProfile,
  type Profile,
  type Quantity,
  type Variation,
} from "../profile.ts";
import { badValue, choiceOf, textOf } from "./attributes.ts";

/** Finds what an attribute names, or throws. */
interface Names {
  host(element: XmlElement, attribute: string): number;
  link(element: XmlElement, attribute: string): CableEnds;
}

type Attributes = readonly (readonly [name: string, quantity: Quantity])[];

const HOST_ATTRIBUTES: Attributes = [
  ["speed_file", "speed"],
  ["availability_file", "speed"],
  ["state_file", "host state"],
];
const LINK_ATTRIBUTES: Attributes = [
  ["bandwidth_file", "bandwidth"],
  ["latency_file", "latency"],
  ["state_file", "link state"],
];
/** `POWER` is version 3's word. */
const QUANTITIES_BY_KIND = {
  HOST_AVAIL: "host state",
  SPEED: "speed",
  POWER: "speed",
  LINK_AVAIL: "link state",
  BANDWIDTH: "bandwidth",
  LATENCY: "latency",
} as const;
const KINDS = Object.keys(QUANTITIES_BY_KIND) as (keyof typeof QUANTITIES_BY_KIND)[];
/** Each costs memory and time, unlike a host of a cluster. */
const MOST_VARIATIONS = 1_000_000;

export class Profiles {
  readonly variations: Variation[] = [];
  readonly #profilesByPath = new Map<string, Profile>();
  /** A `<trace>` is read only if it is connected. */
  readonly #traces = new Map<string, XmlElement>();
  readonly #profilesByTrace = new Map<XmlElement, Profile>();
  readonly #connections: XmlElement[] = [];
  /** Where each quantity of each host and link was given its profile. */
  readonly #places = new Map<string, Place>();

  constructor(private readonly warn: Warn) {}

  get files(): string[] {
    return [...this.#profilesByPath.keys()];
  }

  /** Reads the attributes of a tag that has declared `count` hosts from `first` on. */
  readOfHosts(element: XmlElement, first: number, count: number): void {
    this.#readAttributes(element, HOST_ATTRIBUTES, first, count);
  }

  readOfLinks(element: XmlElement, first: number, count: number): void {
    this.#readAttributes(element, LINK_ATTRIBUTES, first, count);
  }

  /** Keeps a `<trace>` or a `<trace_connect>`, which may come before what it names. */
  keep(element: XmlElement): void {
    if (element.name === "trace_connect") return void this.#connections.push(element);
    const id = textOf(element, "id"), twin = this.#traces.get(id);
    if (twin) throw declaredTwice("Trace", id, twin.place, element.place);
    this.#traces.set(id, element);
  }

  /** One step for each `<trace_connect>`, to be taken once all is declared. */
  connections(names: Names): (() => void)[] {
    return this.#connections.map((element) => () => this.#connect(element, names));
  }

  #connect(element: XmlElement, names: Names): void {
    const quantity = QUANTITIES_BY_KIND[choiceOf(element, "kind", KINDS)];
    const name = textOf(element, "trace"), trace = this.#traces.get(name);
    if (trace === undefined) {
      const fix = suggestion(name, [...this.#traces.keys()]) || ": declare it or correct the name";
      throw new InputError(`No <trace> is named "${name}"${fix}`, element.placeOf("trace"));
    }
    const profile = this.#profilesByTrace.getOrInsertComputed(trace, () => this.#readTrace(trace));
    if (quantity === "speed" || quantity === "host state") {
      return this.#add(quantity, names.host(element, "element"), 1, profile, element.place);
    }
    const { up, down } = names.link(element, "element");
    this.#add(quantity, up, down - up + 1, profile, element.place);
  }

  #readTrace(trace: XmlElement): Profile {
    const periodicity = Number(textOf(trace, "periodicity"));
    if (!Number.isFinite(periodicity)) {
      throw badValue(trace, "periodicity", "give seconds with no unit, or 0 for no period");
    }
    if (textOf(trace, "file") === "") {
      return parseProfile(trace.text?.content ?? "", trace.text?.place ?? trace.place, periodicity);
    }
    if (periodicity > 0) {
      this.warn(
        "periodicity has no effect beside file, as in SimGrid: write PERIODICITY in the file",
        trace.placeOf("periodicity"),
      );
    }
    return this.#readFile(trace, "file");
  }

  #readAttributes(element: XmlElement, attributes: Attributes, first: number, count: number): void {
    for (const [name, quantity] of attributes) {
      if (!element.attributes[name]) continue;
      this.#add(quantity, first, count, this.#readFile(element, name), element.placeOf(name));
    }
  }

  /** The file lies beside the platform, or else in the working folder. */
  #readFile(element: XmlElement, attribute: string): Profile {
    const name = textOf(element, attribute), beside = pathFrom(dirname(element.place.file), name);
    const file = [beside, name].find((path) => statusOf(path));
    if (file === undefined) {
      throw badValue(element, attribute, `there is no file ${beside}, correct the path`);
    }
    return this.#profilesByPath.getOrInsertComputed(
      file,
      () => parseProfile(readInputText(file, "profile"), { file, line: 1 }),
    );
  }

  #add(quantity: Quantity, first: number, count: number, profile: Profile, place: Place): void {
    checkValues(profile, quantity);
    if (this.variations.length + count > MOST_VARIATIONS) {
      throw new InputError(
        `Over ${MOST_VARIATIONS} hosts and links would have a profile: give one to fewer`,
        place,
      );
    }
    for (let id = first; id < first + count; id++) {
      const earlier = this.#places.get(`${quantity} ${id}`);
      if (earlier) {
        throw new InputError(
          `This ${quantity} has a profile already, on line ${earlier.line}: keep one`,
          place,
        );
      }
      this.#places.set(`${quantity} ${id}`, place);
      this.variations.push({ quantity, id, profile });
    }
  }
}
