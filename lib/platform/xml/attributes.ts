/** The values of attributes, checked. */

import {
  BANDWIDTH,
  type Dimension,
  InputError,
  parseQuantity,
  SPEED,
  suggestion,
  TIME,
} from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import type { HostNames } from "../hosts.ts";
import type { CableKind, Sharing } from "../links.ts";
import type { HostKind } from "../platform.ts";
import { parseRadical, type Radical } from "../radical.ts";
import type { Coordinates } from "../zones/star_zone.ts";

/** The attributes of a cluster for which `""` is a way to leave them out. */
const MAY_BE_EMPTY = /^(bb|limiter|loopback)_/;

export type Properties = ReadonlyMap<string, string>;

export function textOf(element: XmlElement, attribute: string): string {
  return element.attributes[attribute] ?? "";
}

function subjectOf(element: XmlElement, attribute: string): string {
  return `the ${attribute} of ${element.name} "${textOf(element, "id")}"`;
}

export function badValue(element: XmlElement, attribute: string, causeAndFix: string): InputError {
  const subject = "id" in element.attributes ? subjectOf(element, attribute) : attribute;
  return new InputError(
    `Cannot use "${textOf(element, attribute)}" as ${subject}: ${causeAndFix}`,
    element.placeOf(attribute),
  );
}

/** 0 when absent. */
export function quantityOf(element: XmlElement, attribute: string, dimension: Dimension): number {
  const text = element.attributes[attribute];
  if (text === undefined || (text === "" && MAY_BE_EMPTY.test(attribute))) return 0;
  return parseQuantity(text, dimension, subjectOf(element, attribute), element.placeOf(attribute));
}

/** Reads an attribute as one of `choices`, in any letter case. The first is the default. */
export function choiceOf<Choice extends string>(
  element: XmlElement,
  attribute: string,
  choices: readonly Choice[],
): Choice {
  const text = element.attributes[attribute];
  if (text === undefined) return choices[0]!;
  const choice = choices.find((known) => known.toUpperCase() === text.toUpperCase());
  if (choice) return choice;
  throw badValue(
    element,
    attribute,
    `it must be one of ${choices.join(", ")}${suggestion(text, choices)}`,
  );
}

export function sharingOf(element: XmlElement, fallback: Sharing): Sharing {
  if (!("sharing_policy" in element.attributes)) return fallback;
  const choice = choiceOf(element, "sharing_policy", [
    "SHARED",
    "SPLITDUPLEX",
    "FULLDUPLEX",
    "FATPIPE",
  ]);
  return choice === "FULLDUPLEX" ? "SPLITDUPLEX" : choice;
}

/** Reads a bandwidth and, if it is named, a latency. */
export function cableKindOf(
  element: XmlElement,
  sharing: Sharing,
  bandwidth: string,
  latency = "",
): CableKind {
  const bytesPerSecond = quantityOf(element, bandwidth, BANDWIDTH);
  if (bytesPerSecond === 0) {
    throw badValue(
      element,
      bandwidth,
      "nothing would ever cross the link, give a positive bandwidth",
    );
  }
  const latencySeconds = quantityOf(element, latency, TIME);
  return { bytesPerSecond, latencySeconds, sharing, place: element.place };
}

/** An element's properties. As in SimGrid, the first `<prop>` with an id wins. */
export function propertiesOf(element: XmlElement): Properties {
  const properties = new Map<string, string>();
  for (const child of element.children) {
    const id = textOf(child, "id");
    if (child.name === "prop" && !properties.has(id)) properties.set(id, textOf(child, "value"));
  }
  return properties;
}

export function hostKindOf(element: XmlElement, zoneProperties: Properties): HostKind {
  const speeds = textOf(element, "speed").split(",").map((speed) =>
    parseQuantity(speed.trim(), SPEED, subjectOf(element, "speed"), element.placeOf("speed"))
  );
  const cores = Number(textOf(element, "core") || 1);
  if (!Number.isInteger(cores) || cores < 1 || cores >= 2 ** 31) {
    throw badValue(element, "core", "give a whole number of cores, from 1 up");
  }
  const initialPstate = Number(textOf(element, "pstate"));
  if (speeds[initialPstate] === undefined) {
    throw badValue(
      element,
      "pstate",
      `its speeds are numbered 0 to ${speeds.length - 1}, choose one`,
    );
  }
  const properties = propertiesOf(element);
  return { speeds, cores, initialPstate, properties, zoneProperties, place: element.place };
}

export function hostNamesOf(element: XmlElement): HostNames & { readonly radical: Radical } {
  const radical = parseRadical(textOf(element, "radical"), element.placeOf("radical"));
  return { prefix: textOf(element, "prefix"), suffix: textOf(element, "suffix"), radical };
}

export function coordinatesOf(element: XmlElement): Coordinates | undefined {
  const text = textOf(element, "coordinates").trim();
  if (text === "") return;
  const values = text.split(/\s+/).map(Number);
  // The bound keeps their squares finite.
  if (values.length !== 3 || !values.every((value) => Math.abs(value) < 1e150)) {
    throw badValue(element, "coordinates", 'give three numbers of milliseconds, as "x y height"');
  }
  return [values[0]!, values[1]!, values[2]!];
}
