/** Follows the zones of a platform file as it streams by, and declares what they hold. */

import { InputError, survives } from "../../base/mod.ts";
import type { XmlElement, XmlReader } from "../../base/formats/mod.ts";
import { StarZone } from "../zones/star_zone.ts";
import { choiceOf, type Properties, propertiesOf, textOf } from "./attributes.ts";
import { Declarations, UnknownNameError } from "./declarations.ts";
import { readCluster } from "./read_cluster.ts";
import { readMember, type Scope, starOf } from "./read_members.ts";
import { readBypass, readHostLink, readRoute } from "./read_routes.ts";
import type { Recovery } from "./recovery.ts";
import { checkChild, isZone } from "./schema.ts";

const ROUTINGS = [
  "Full",
  "Floyd",
  "Dijkstra",
  "DijkstraCache",
  "Cluster",
  "Vivaldi",
  "None",
] as const;
const ZONE_TAGS = ["zone", "cluster"];
const POINT_TAGS = ["host", "router"];
/** They stay in the `children` of their zone or platform. */
const KEPT_TAGS = ["prop", "config"];
const REFERRING_TAGS = ["route", "zoneRoute", "bypassRoute", "bypassZoneRoute", "host_link"];

/** One pass over a `<platform>`, and what must wait for its end. */
export class PlatformReading {
  readonly reader: XmlReader;
  readonly declarations: Declarations;
  readonly #postponed: { readonly element: XmlElement; readonly home: ZoneReader }[] = [];
  /** Outer zones come first. */
  readonly #fillProperties: (() => void)[] = [];

  constructor(private readonly platform: XmlElement, readonly recovery: Recovery) {
    const declarations = this.declarations = new Declarations(platform.place, recovery.warn);
    const scope = { zone: declarations.root, properties: new Map(), declarations };
    this.reader = new ZoneReader(platform, scope, undefined, this);
  }

  /**
   * Reads a tag that names others. If one is unknown so far, which SimGrid would refuse, the tag
   * waits for the end of the file. So do all after it, since the order of routes settles ties.
   */
  refer(element: XmlElement, scope: Scope, home: ZoneReader): void {
    if (this.#postponed.length > 0) return void this.#postponed.push({ element, home });
    survives(() => readReferring(element, scope), (fault) => {
      if (fault instanceof UnknownNameError) this.#postponed.push({ element, home });
      else this.recovery.report(fault);
    });
  }

  /** The properties inside a zone or cluster. They are filled at the end: a `<prop>` may come last. */
  propertiesIn(element: XmlElement, outer: Properties): Properties {
    const properties = new Map<string, string>();
    this.#fillProperties.push(() => {
      for (const [id, value] of [...outer, ...propertiesOf(element)]) properties.set(id, value);
    });
    return properties;
  }

  /** Call it once the whole file has gone by. */
  finish(): Declarations {
    const { declarations, recovery } = this;
    for (const fill of this.#fillProperties) fill();
    recovery.attempt(this.platform, () => declarations.seal());
    for (const { element, home: { scope } } of this.#postponed) {
      if (scope) survives(() => readReferring(element, scope), recovery.report);
    }
    for (const connect of declarations.profiles.connections(declarations)) {
      survives(connect, recovery.report);
    }
    return declarations;
  }
}

/** Reads the children of a `<zone>`, or of the `<platform>`. */
class ZoneReader implements XmlReader {
  #scope: Scope | undefined;
  #firstPoint: XmlElement | undefined;
  #holdsZones = false;

  constructor(
    private readonly element: XmlElement,
    scope: Scope | undefined,
    private readonly outer: ZoneReader | undefined,
    private readonly reading: PlatformReading,
  ) {
    this.#scope = scope;
  }

  /** Absent once this zone, or one round it, is lost to a fault. Its tags are then only checked. */
  get scope(): Scope | undefined {
    return this.outer && !this.outer.scope ? undefined : this.#scope;
  }

  open(child: XmlElement): XmlReader | undefined {
    if (!isZone(child)) return;
    const { reading } = this, outer = this.#admit(child);
    let scope: Scope | undefined;
    if (outer) reading.recovery.attempt(child, () => scope = readZone(child, outer, reading));
    return new ZoneReader(child, scope, this, reading);
  }

  read(child: XmlElement): void {
    const { reading } = this, scope = this.#admit(child);
    if (!scope) return;
    if (REFERRING_TAGS.includes(child.name)) reading.refer(child, scope, this);
    else if (KEPT_TAGS.includes(child.name)) this.element.children.push(child);
    else reading.recovery.attempt(child, () => readDeclaring(child, scope, reading));
  }

  /** Checks a child. Returns the scope to read it in, or nothing if it is lost. */
  #admit(child: XmlElement): Scope | undefined {
    const { element, reading: { recovery } } = this;
    if (!checkChild(child, element, recovery)) return;
    if (POINT_TAGS.includes(child.name)) this.#firstPoint ??= child;
    this.#holdsZones ||= ZONE_TAGS.includes(child.name);
    if (this.#firstPoint && this.#holdsZones && this.scope) {
      recovery.report(besideZones(this.#firstPoint, element));
      recovery.lose(element);
      this.#scope = undefined;
    }
    const { scope } = this;
    if (!scope) recovery.lose(child);
    return scope;
  }
}

function besideZones(point: XmlElement, zone: XmlElement): InputError {
  return new InputError(
    `<${point.name}> cannot stand beside the zones and clusters of zone "${textOf(zone, "id")}": ` +
      "wrap it in a <zone> of its own and join that with a <zoneRoute>",
    point.place,
  );
}

function readZone(element: XmlElement, outer: Scope, reading: PlatformReading): Scope {
  const { declarations } = outer;
  const header = { name: textOf(element, "id"), parent: outer.zone, place: element.place };
  const routing = choiceOf(element, "routing", ROUTINGS);
  const zone = routing === "Cluster" || routing === "Vivaldi"
    ? new StarZone(header, routing)
    : declarations.newZone(header, routing === "DijkstraCache" ? "Dijkstra" : routing);
  declarations.addZone(zone);
  return { zone, properties: reading.propertiesIn(element, outer.properties), declarations };
}

function readDeclaring(element: XmlElement, scope: Scope, reading: PlatformReading): void {
  if (element.name !== "cluster") return readMember(element, scope);
  const properties = reading.propertiesIn(element, scope.properties);
  readCluster(element, scope.zone, properties, scope.declarations);
}

function readReferring(element: XmlElement, scope: Scope): void {
  const { name } = element, { zone, declarations } = scope;
  if (name === "route" || name === "zoneRoute") readRoute(element, zone, declarations);
  else if (name !== "host_link") readBypass(element, zone, declarations);
  else readHostLink(element, starOf(element, scope, "Cluster"), declarations);
}
