/** Lets a platform be read past its faults, and keeps quiet about those that follow from others. */

import {
  BANDWIDTH,
  type InputError,
  type OnFault,
  stopAtFault,
  survives,
  TIME,
  type Warn,
} from "../../base/mod.ts";
import { XmlElement } from "../../base/formats/mod.ts";
import { cableKindOf, hostKindOf, quantityOf, sharingOf, textOf } from "./attributes.ts";
import { UnknownNameError } from "./declarations.ts";

const BANDWIDTHS = ["bandwidth", "bw", "bw_in", "bw_out"];
const LATENCIES = ["latency", "lat"];
/** Their `id` declares nothing. */
const NAMING_TAGS = ["prop", "link_ctn", "host_link", "trace", "trace_connect"];
/** The tags that declare names. If one is lost and has no `id`, any name may have been its own. */
const DECLARING_TAGS = ["platform", "include", "zone", "cluster", "host", "router", "peer", "link"];
const MOST_HELD = 1000;

export class Recovery {
  hasFaults = false;
  /** What the tags that were left out would have declared: names, and the starts of names. */
  readonly #lostNames = new Set<string>();
  readonly #lostPrefixes: string[] = [];

  /** Faults and warnings wait here, since XML that proves malformed would explain them all. */
  #held: (() => void)[] | undefined = [];

  constructor(private readonly onFault: OnFault, private readonly onWarning: Warn) {}

  readonly warn: Warn = (message, place) => this.#tell(() => this.onWarning(message, place));

  readonly report = (fault: InputError): void => {
    const isFollowOn = fault instanceof UnknownNameError &&
      (this.#lostNames.has(fault.unknownName) ||
        this.#lostPrefixes.some((prefix) => fault.unknownName.startsWith(prefix)));
    if (isFollowOn) return;
    this.hasFaults = true;
    this.#tell(() => this.onFault(fault));
  };

  /** Tells of the faults and warnings so far, and of later ones at once. */
  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const tell of held) tell();
  }

  #tell(tell: () => void): void {
    if (!this.#held) tell();
    else if (this.#held.push(tell) > MOST_HELD) this.release();
  }

  /** Runs `step`, and leaves `element` out if that finds a fault. */
  attempt(element: XmlElement, step: () => unknown): void {
    if (!survives(step, this.report)) this.lose(element);
  }

  lose({ name, attributes, children }: XmlElement): void {
    const { id, prefix = "", radical, router_id } = attributes;
    if (NAMING_TAGS.includes(name)) return;
    if (id !== undefined) this.#lostNames.add(id).add(`${id}_UP`).add(`${id}_DOWN`);
    else if (DECLARING_TAGS.includes(name)) this.#lostPrefixes.push("");
    if (radical !== undefined || name === "cluster") this.#lostPrefixes.push(prefix, `${id}_`);
    if (name === "cabinet" || name === "peer") this.#lostPrefixes.push("link_");
    if (router_id !== undefined) this.#lostNames.add(router_id);
    for (const child of children) this.lose(child);
  }

  /** Reports each bad quantity of a tag and puts a good one in its place, so the tag is kept. */
  mendValues(element: XmlElement): void {
    if (this.onFault === stopAtFault) return;
    const { name, attributes } = element;
    const mend = (attribute: string, standIn: string, read: (alone: XmlElement) => unknown) => {
      if (!(attribute in attributes)) return;
      const alone = new XmlElement(name, element.place);
      Object.assign(alone.attributes, { id: textOf(element, "id"), speed: "1f" });
      alone.attributes[attribute] = attributes[attribute]!;
      alone.setLineOf(attribute, element.placeOf(attribute).line);
      if (!survives(() => read(alone), this.report)) attributes[attribute] = standIn;
    };
    const readHost = (alone: XmlElement) => hostKindOf(alone, new Map());
    mend("speed", textOf(element, "speed").split(",").fill("1f").join(), readHost);
    mend("core", "1", readHost);
    for (const key of BANDWIDTHS) mend(key, "1Bps", (alone) => cableKindOf(alone, "SHARED", key));
    for (const key of LATENCIES) mend(key, "0s", (alone) => quantityOf(alone, key, TIME));
    if (name !== "cluster") return;
    mend("sharing_policy", "SHARED", (alone) => sharingOf(alone, "SHARED"));
    if (!/^(flat)?$/i.test(textOf(element, "topology"))) return;
    mend("bb_bw", "1Bps", (alone) => quantityOf(alone, "bb_bw", BANDWIDTH));
    mend("bb_lat", "0s", (alone) => quantityOf(alone, "bb_lat", TIME));
  }
}
