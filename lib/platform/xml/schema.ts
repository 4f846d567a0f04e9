/** Which tags and attributes a platform may hold, and which of them are not modelled. */

import { InputError, type Place, suggestion, survives } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import type { Recovery } from "./recovery.ts";

interface Tag {
  readonly required: readonly string[];
  readonly attributes: readonly string[];
  readonly children: readonly string[];
}

function tag(required: string, optional = "", children = ""): Tag {
  const words = (text: string) => text.split(" ").filter((word) => word !== "");
  return {
    required: words(required),
    attributes: words(`${required} ${optional}`),
    children: words(children),
  };
}

const HOST_PROFILES = "speed_file availability_file state_file";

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
    "latency sharing_policy state bandwidth_file latency_file state_file",
    "prop",
  ),
  backbone: tag("id bandwidth", "latency"),
  host_link: tag("id up down"),
  route: tag("src dst", "symmetrical", "link_ctn"),
  zoneRoute: tag("src dst gw_src gw_dst", "symmetrical", "link_ctn"),
  bypassRoute: tag("src dst", "", "link_ctn"),
  bypassZoneRoute: tag("src dst gw_src gw_dst", "", "link_ctn"),
  link_ctn: tag("id", "direction"),
}));

/** The tags that cannot change a result, whatever they hold. */
const IGNORED_TAGS = ["trace", "random", "actor", "disk", "mount", "storage", "storage_type"];

const OLD_TAG_NAMES: ReadonlyMap<string, string> = new Map([
  ["AS", "zone"],
  ["ASroute", "zoneRoute"],
  ["bypassASroute", "bypassZoneRoute"],
  ["process", "actor"],
]);

/** Checks the whole tree, and rewrites the names of older versions to those of 4.1. */
export function checkPlatform(root: XmlElement, recovery: Recovery): void {
  if (root.name !== "platform") {
    throw new InputError(
      `Cannot use <${root.name}> as a platform: give a file whose outermost tag is <platform version="4.1">`,
      root.place,
    );
  }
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
  checkElement(root, TAGS.get("platform")!, recovery);
}

/** Returns whether the element can be read. Those of its children that cannot are removed. */
function checkElement(element: XmlElement, rules: Tag, recovery: Recovery): boolean {
  const isWhole = checkAttributes(element, rules, recovery), { children } = element;
  recovery.mendValues(element);
  let keptCount = 0;
  for (const child of children) {
    const name = OLD_TAG_NAMES.get(child.name) ?? child.name;
    const refusal = refusalOf(child, name, element.name, rules);
    if (refusal) recovery.report(refusal);
    const isKept = !refusal &&
      (IGNORED_TAGS.includes(name) || checkElement(child, TAGS.get(name)!, recovery));
    child.name = name;
    if (isKept) children[keptCount++] = child;
    else recovery.lose(child);
  }
  const lacksLink = keptCount < children.length && rules.children.includes("link_ctn");
  children.length = keptCount;
  return isWhole && !lacksLink;
}

function refusalOf(
  child: XmlElement,
  name: string,
  parent: string,
  rules: Tag,
): InputError | undefined {
  if (!rules.children.includes(name)) return strayTag(child, name, parent, rules);
  if (name === "trace_connect") {
    return notModelled(
      "Availability profiles (<trace_connect>) are",
      "remove the tag",
      child.place,
    );
  }
  if (name === "include") {
    return new InputError("<include> is not supported: paste the file's content here", child.place);
  }
}

function strayTag(child: XmlElement, name: string, parent: string, rules: Tag): InputError {
  const homes = [...TAGS].filter(([, { children }]) => children.includes(name))
    .map(([home]) => `<${home}>`);
  if (homes.length > 0) {
    return new InputError(
      `<${child.name}> cannot stand inside <${parent}>: move it into ${homes.join(" or ")}`,
      child.place,
    );
  }
  const fix = suggestion(name, rules.children) || ", remove it";
  return new InputError(`Unknown tag <${name}> inside <${parent}>${fix}`, child.place);
}

/** Returns whether it has all that it needs. */
function checkAttributes(element: XmlElement, rules: Tag, { report }: Recovery): boolean {
  const { name, attributes } = element;
  if ("power" in attributes && !("speed" in attributes) && rules.required.includes("speed")) {
    attributes.speed = attributes.power!;
    element.setLineOf("speed", element.placeOf("power").line!);
    delete attributes.power;
  }
  const missing = rules.required.filter((attribute) => !(attribute in attributes));
  let hints = "";
  for (const attribute in attributes) {
    if (rules.attributes.includes(attribute)) {
      const check = () => refuseUnmodelled(element, attribute, attributes[attribute]!);
      if (!survives(check, report)) delete attributes[attribute];
      continue;
    }
    const hint = suggestion(attribute, rules.attributes);
    hints += hint;
    const fix = hint || `, use one of ${rules.attributes.join(", ")}`;
    const place = element.placeOf(attribute);
    report(new InputError(`Unknown attribute "${attribute}" of <${name}>${fix}`, place));
  }
  for (const attribute of missing) {
    // One that is only misspelt has been reported.
    if (hints.includes(`"${attribute}"`)) continue;
    report(new InputError(`<${name}> has no ${attribute}: add ${attribute}="..."`, element.place));
  }
  return rules.required.every((attribute) => attribute in attributes);
}

function refuseUnmodelled(element: XmlElement, attribute: string, value: string): void {
  const variesAvailability = (attribute.endsWith("_file") && value !== "") ||
    (attribute === "state" && value !== "ON") ||
    (attribute === "availability" && Number(value) !== 1);
  if (variesAvailability) {
    const feature = `Availability profiles (${attribute}="${value}") are`;
    throw notModelled(feature, "remove the attribute", element.placeOf(attribute));
  }
  if ((attribute === "routing" || attribute === "sharing_policy") && /^wifi$/i.test(value)) {
    throw notModelled(
      `Wi-Fi (${attribute}="${value}") is`,
      "use wired links",
      element.placeOf(attribute),
    );
  }
}

function notModelled(featureIs: string, fix: string, place: Place): InputError {
  return new InputError(`${featureIs} not modelled: ${fix}`, place);
}
