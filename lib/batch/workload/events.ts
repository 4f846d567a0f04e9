/** Reads a file of external events: one JSON object on each line, in any order. */

import {
  IdSet,
  InputError,
  type OnFault,
  type Place,
  stopAtFault,
  suggestion,
} from "../../base/mod.ts";
import { readInputText } from "../../base/io/mod.ts";
import { JsonText } from "../../base/formats/mod.ts";
import { Fields, shown } from "./fields.ts";
import type { ExternalEvent } from "./model.ts";

const HOST_KINDS = new Map(
  (["available", "unavailable", "failed"] as const).map((kind) => [`machine_${kind}`, kind]),
);
const HOST_TYPES = [...HOST_KINDS.keys()];
/** Version 5's only type, which exists to be handed to the scheduler. */
const GENERIC_TYPE = "generic";
const ORDER_AT_ONE_DATE = { available: 0, unavailable: 1, failed: 2, other: 3 };

interface EventRules {
  readonly forwardsUnknown: boolean;
  /** In a run of Batsim 5, the name of this file's list. Its events are numbered after it. */
  readonly listName?: string;
}

/** In the order of delivery. */
export function readExternalEvents(
  path: string,
  { forwardsUnknown, listName }: EventRules,
  onFault: OnFault = stopAtFault,
): ExternalEvent[] {
  let count = 0;
  const events = readInputText(path, "events").split(/\r\n?|\n/).flatMap((text, index) => {
    if (text.trim() === "") return [];
    const place = { file: path, line: index + 1 };
    const report = (causeAndFix: string) => onFault(new InputError(causeAndFix, place));
    if (!/^\s*\{.*\}\s*$/s.test(text)) {
      report("Cannot read this line: write one whole JSON object on each, with nothing around it");
      return [];
    }
    const json = new JsonText(text, path, place.line).parse(onFault, true);
    if (json === undefined) return [];
    const fields = Fields.ofOne(json, "This event", report);
    if (fields && listName) return readGenericEvent(fields, place, `${listName}!${count++}`);
    return (fields && readEvent(fields, place, forwardsUnknown)) ?? [];
  });
  return events.sort((one, other) =>
    one.date - other.date || ORDER_AT_ONE_DATE[one.kind] - ORDER_AT_ONE_DATE[other.kind]
  );
}

function readGenericEvent(fields: Fields, place: Place, id: string): ExternalEvent {
  if (fields.json.type !== GENERIC_TYPE) {
    fields.refuse("type", `"${GENERIC_TYPE}", the only type of Batsim 5`);
  }
  const json = { ...fields.json, id, data: fields.text("data") };
  return { kind: "other", date: fields.amount("timestamp"), place, json };
}

function readEvent(
  fields: Fields,
  place: Place,
  forwardsUnknown: boolean,
): ExternalEvent | undefined {
  const { json } = fields, { type, resources } = json, date = fields.amount("timestamp");
  if (typeof type !== "string") return void fields.refuse("type", HOST_TYPES.join(" or "));
  const kind = HOST_KINDS.get(type);
  if (kind !== undefined) {
    const isText = typeof resources === "string" || typeof resources === "number";
    const hosts = isText ? IdSet.parse(String(resources)) : undefined;
    if (!hosts?.size) return void fields.refuse("resources", 'host ids, such as "0-3 7"');
    return { kind, date, place, hosts };
  }
  if (forwardsUnknown || type === GENERIC_TYPE) return { kind: "other", date, place, json };
  const advice = suggestion(type, HOST_TYPES) || ".";
  const fix = "Add --forward-unknown-events to hand it to the scheduler";
  fields.fault(`has the unknown type ${shown(type)}${advice} ${fix}`);
}
