/** Which tags and attributes a platform may hold, and which of them are not modelled. */

import { InputError, type Place, suggestion } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import { NameMap } from "./name_map.ts";
import type { Recovery } from "./recovery.ts";

interface Tag {
  readonly required: readonly string[];
  readonly attributes: readonly string[];
  readonly children: readonly string[];
  /** For each of `attributes`, whether it is required. */
  readonly isRequired: ReadonlyMap<string, boolean>;
  readonly needsSpeed: boolean;
}

function tag(required: string, optional = "", children = ""): Tag {
  const words = (text: string) => text.split(" ").filter((word) => word !== "");
  const needed = words(required), attributes = [...needed, ...words(optional)];
  return {
    required: needed,
    attributes,
    children: words(children),
    isRequired: new Map(attributes.map((name) => [name, needed.includes(name)])),
    needsSpeed: needed.includes("speed"),
  };
}

const HOST_PROFILES = "speed_file availability_file state_file";
const LINK_PROFILES = "bandwidth_file latency_file state_file";
/** The attributes of which only some values are modelled. */
const MAY_BE_UNMODELLED = new Set(["state", "availability", "routing", "sharing_policy"]);

const TAGS: ReadonlyMap<string, Tag> = new Map(Object.entries({
  platform: tag("", "version", "config zone cluster trace trace_connect random include actor"),
  config: tag("", "id", "prop"),
  prop: tag("id value"),
  zone: tag(
    "id routing",
    "",
    "prop zone cluster host router peer cabinet link backbone host_link route zoneRoute " +
      "bypassRoute bypassZoneRoute trace trace_connect include storage storage_type",
  ),
  cluster: tag(
    "id radical speed bw lat",
    "prefix suffix core sharing_policy topology topo_parameters bb_bw bb_lat bb_sharing_policy " +
      `router_id limiter_link loopback_bw loopback_lat ${HOST_PROFILES}`,
    "prop",
  ),
  host: tag(
    "id speed",
    `core pstate coordinates availability state ${HOST_PROFILES}`,
    "prop disk mount",
  ),
  router: tag("id", "coordinates"),
  peer: tag("id speed bw_in bw_out", `lat coordinates ${HOST_PROFILES}`),
  cabinet: tag("id radical speed bw lat", "prefix suffix"),
  link: tag(
    "id bandwidth",
    `latency sharing_policy state ${LINK_PROFILES}`,
    "prop",
  ),
  backbone: tag("id bandwidth", "latency"),
  host_link: tag("id up down"),
  route: tag("src dst", "symmetrical", "link_ctn"),
  zoneRoute: tag("src dst gw_src gw_dst", "symmetrical", "link_ctn"),
  bypassRoute: tag("src dst", "", "link_ctn"),
  bypassZoneRoute: tag("src dst gw_src gw_dst", "", "link_ctn"),
  trace: tag("id", "file periodicity"),
  trace_connect: tag("trace element", "kind"),
  link_ctn: tag("id", "direction"),
}));

/** The tags that cannot change a result, whatever they hold. */
const IGNORED_TAGS = ["random", "actor", "disk", "mount", "storage", "storage_type"];

/**
 * The name in version 4.1 of each tag that may be written. A name from here is also much quicker to
 * compare than the equal one from the file.
 */
const TAG_NAMES = new NameMap<string>([
  ...TAGS.keys().map((name) => [name, name] as const),
  ["AS", "zone"],
  ["ASroute", "zoneRoute"],
  ["bypassASroute", "bypassZoneRoute"],
  ["process", "actor"],
]);

/** Checks the start tag of the `<platform>`. */
export function checkPlatform(root: XmlElement, recovery: Recovery): void {
  const version = root.attributes.version;
  if (!(Number(version) >= 3 && Number(version) <= 4.1)) {
    const found = version === undefined ? "with no version" : `of version "${version}"`;
    recovery.report(
      new InputError(
        `Cannot read a platform ${found}: versions 3, 4 and 4.1 are known, write version="4.1" if ` +
          "its values are in bytes, flops and seconds",
        root.placeOf("version"),
      ),
    );
  }
  checkElement(root, recovery);
}

export function isZone({ name }: XmlElement): boolean {
  return name === "zone" || name === "AS";
}

/**
 * Checks as much of an element as has been read, and rewrites the names of older versions to those
 * of 4.1. Returns whether it is fit to read. If not, it is lost.
 */
export function checkChild(child: XmlElement, parent: XmlElement, recovery: Recovery): boolean {
  const name = child.name = TAG_NAMES.get(child.name) ?? child.name;
  const refusal = refusalOf(child, parent);
  if (refusal) recovery.report(refusal);
  const isKept = !refusal && (IGNORED_TAGS.includes(name) || checkElement(child, recovery));
  if (!isKept) recovery.lose(child);
  return isKept;
}

/** Returns whether the element can be read. Those of its children that cannot are removed. */
function checkElement(element: XmlElement, recovery: Recovery): boolean {
  const rules = TAGS.get(element.name)!, { children } = element;
  const isWhole = checkAttributes(element, rules, recovery);
  recovery.mendValues(element);
  let keptCount = 0;
  for (const child of children) {
    if (checkChild(child, element, recovery)) children[keptCount++] = child;
  }
  if (keptCount === children.length) return isWhole;
  children.length = keptCount;
  return isWhole && !rules.children.includes("link_ctn");
}

function refusalOf(child: XmlElement, parent: XmlElement): InputError | undefined {
  const { name } = child, rules = TAGS.get(parent.name)!;
  if (!rules.children.includes(name)) return strayTag(child, parent.writtenName, rules);
  if (name === "include") {
    return new InputError("<include> is not supported: paste the file's content here", child.place);
  }
}

function strayTag(child: XmlElement, parent: string, rules: Tag): InputError {
  const { name } = child;
  const homes = [...TAGS].filter(([, { children }]) => children.includes(name))
    .map(([home]) => `<${home}>`);
  if (homes.length > 0) {
    return new InputError(
      `<${child.writtenName}> cannot stand inside <${parent}>: move it into ${homes.join(" or ")}`,
      child.place,
    );
  }
  const fix = suggestion(name, rules.children) || ", remove it";
  return new InputError(`Unknown tag <${name}> inside <${parent}>${fix}`, child.place);
}

/** Returns whether it has all that it needs. */
function checkAttributes(element: XmlElement, rules: Tag, { report }: Recovery): boolean {
  const { writtenName: name, attributes } = element;
  if (rules.needsSpeed && "power" in attributes && !("speed" in attributes)) {
    attributes.speed = attributes.power!;
    element.setLineOf("speed", element.placeOf("power").line);
    delete attributes.power;
  }
  let hints = "", requiredCount = 0, isWhole = true;
  for (const attribute in attributes) {
    const isRequired = rules.isRequired.get(attribute);
    if (isRequired === undefined) {
      const hint = suggestion(attribute, rules.attributes);
      hints += hint;
      const fix = hint || `, use one of ${rules.attributes.join(", ")}`;
      const place = element.placeOf(attribute);
      report(new InputError(`Unknown attribute "${attribute}" of <${name}>${fix}`, place));
      continue;
    }
    if (isRequired) requiredCount++;
    const refusal = MAY_BE_UNMODELLED.has(attribute) && unmodelled(element, attribute);
    if (!refusal) continue;
    report(refusal);
    delete attributes[attribute];
    if (isRequired) isWhole = false;
  }
  if (requiredCount === rules.required.length) return isWhole;
  for (const attribute of rules.required) {
    // One that is only misspelt has been reported.
    if (attribute in attributes || hints.includes(`"${attribute}"`)) continue;
    report(new InputError(`<${name}> has no ${attribute}: add ${attribute}="..."`, element.place));
  }
  return false;
}

function unmodelled(element: XmlElement, attribute: string): InputError | undefined {
  const value = element.attributes[attribute]!;
  if (
    attribute === "state" ? value !== "ON" : attribute === "availability" && Number(value) !== 1
  ) {
    const [file, start] = attribute === "state" ? ["state_file", 0] : ["speed_file", value];
    const fix = `name a ${file} that starts with the line "0 ${start}"`;
    return notModelled(`${attribute}="${value}" is`, fix, element.placeOf(attribute));
  }
  if ((attribute === "routing" || attribute === "sharing_policy") && /^wifi$/i.test(value)) {
    return notModelled(
      `Wi-Fi (${attribute}="${value}") is`,
      "use wired links",
      element.placeOf(attribute),
    );
  }
}

function notModelled(featureIs: string, fix: string, place: Place): InputError {
  return new InputError(`${featureIs} not modelled: ${fix}`, place);
}
