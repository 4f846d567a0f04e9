/** Which tags and attributes a platform may hold, and which of them are not modelled. */

import { InputError, type Place } from "../../base/errors.ts";
import { suggestion } from "../../base/suggest.ts";
import type { XmlElement } from "../../base/xml.ts";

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

/** These cannot change a result, whatever they hold. */
const IGNORED_TAGS = ["trace", "random", "actor", "disk", "mount", "storage", "storage_type"];

const OLD_TAG_NAMES: ReadonlyMap<string, string> = new Map([
  ["AS", "zone"],
  ["ASroute", "zoneRoute"],
  ["bypassASroute", "bypassZoneRoute"],
  ["process", "actor"],
]);

/** Checks the whole tree, and rewrites the names of older versions to those of 4.1. */
export function checkPlatform(root: XmlElement): void {
  if (root.name !== "platform") {
    throw new InputError(
      `Cannot use <${root.name}> as a platform: give a file whose outermost tag is <platform version="4.1">`,
      root.place,
    );
  }
  const version = root.attributes.version;
  if (!(Number(version) >= 3 && Number(version) <= 4.1)) {
    const found = version === undefined ? "with no version" : `of version "${version}"`;
    throw new InputError(
      `Cannot read a platform ${found}: versions 3, 4 and 4.1 are known, write version="4.1" if ` +
        "its values are in bytes, flops and seconds",
      root.placeOf("version"),
    );
  }
  checkElement(root, TAGS.get("platform")!);
}

function checkElement(element: XmlElement, rules: Tag): void {
  checkAttributes(element, rules);
  for (const child of element.children) {
    const name = OLD_TAG_NAMES.get(child.name) ?? child.name;
    if (!rules.children.includes(name)) throw strayTag(child, name, element.name, rules);
    if (name === "trace_connect") {
      throw notModelled(
        "Availability profiles (<trace_connect>) are",
        "remove the tag",
        child.place,
      );
    }
    if (name === "include") {
      throw new InputError(
        "<include> is not supported: paste the file's content here",
        child.place,
      );
    }
    if (!IGNORED_TAGS.includes(name)) checkElement(child, TAGS.get(name)!);
    child.name = name;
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

function checkAttributes(element: XmlElement, rules: Tag): void {
  const { name, attributes } = element;
  if ("power" in attributes && !("speed" in attributes) && rules.required.includes("speed")) {
    attributes.speed = attributes.power!;
    element.setLineOf("speed", element.placeOf("power").line!);
    delete attributes.power;
  }
  for (const attribute in attributes) {
    if (!rules.attributes.includes(attribute)) {
      const fix = suggestion(attribute, rules.attributes) ||
        `, use one of ${rules.attributes.join(", ")}`;
      throw new InputError(
        `Unknown attribute "${attribute}" of <${name}>${fix}`,
        element.placeOf(attribute),
      );
    }
    refuseUnmodelled(element, attribute, attributes[attribute]!);
  }
  for (const attribute of rules.required) {
    if (attribute in attributes) continue;
    throw new InputError(`<${name}> has no ${attribute}: add ${attribute}="..."`, element.place);
  }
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
