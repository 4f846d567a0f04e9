/** Short ways to write a platform and to read its routes. */

import { formatPlace, type Warn } from "../../lib/base/errors.ts";
import { readPlatform } from "../../lib/platform/load.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { Route } from "../../lib/platform/route.ts";

export function parsePlatform(text: string, file: string, warn: Warn): Platform {
  return readPlatform([text], file, warn);
}

/** Loads the inside of a `<platform>`, which starts on line 1 of `p.xml`. Warnings go to the list. */
export function platformOf(inside: string, warnings: string[] = []): Platform {
  return parsePlatform(
    `<platform version="4.1">${inside}</platform>`,
    "p.xml",
    (message, place) => warnings.push(`${formatPlace(place!)}: ${message}`),
  );
}

/** A cluster of 1 Gf hosts with links of 100 bytes per second and 1 second, unless `more` differs. */
export function cluster(radical: string, more: Record<string, string> = {}): string {
  const attributes = {
    id: "c",
    prefix: "n",
    suffix: "",
    radical,
    speed: "1Gf",
    bw: "100",
    lat: "1",
    ...more,
  };
  const text = Object.entries(attributes).map(([name, value]) => `${name}="${value}"`);
  return `<cluster ${text.join(" ")}/>`;
}

export function zone(id: string, routing: string, ...inside: string[]): string {
  return `<zone id="${id}" routing="${routing}">${inside.join("")}</zone>`;
}

export function hosts(names: string): string {
  return names.split(" ").map((id) => `<host id="${id}" speed="1Gf"/>`).join("");
}

/** Shared links of 1 second. */
export function links(names: string): string {
  return names.split(" ").map((id) => `<link id="${id}" bandwidth="100" latency="1"/>`).join("");
}

/** `ends` is "src dst", then "gw_src gw_dst" for a route between zones. */
export function route(ends: string, linkNames: string, tag = "route", more = ""): string {
  const attributes = ends.split(" ").map((end, position) =>
    `${["src", "dst", "gw_src", "gw_dst"][position]}="${end}"`
  );
  const inside = linkNames.split(" ").map((id) => `<link_ctn id="${id}"/>`).join("");
  return `<${tag} ${attributes.join(" ")} ${more}>${inside}</${tag}>`;
}

/** Each profile is `KIND ELEMENT LINES`, with commas between its lines. */
export function profileTags(profiles: readonly string[]): string {
  return profiles.map((profile, at) => {
    const [kind, element, ...words] = profile.split(" ");
    return `<trace id="${at}">${words.join(" ").replaceAll(",", "\n")}</trace>` +
      `<trace_connect kind="${kind}" trace="${at}" element="${element}"/>`;
  }).join("");
}

export function routeBetween(platform: Platform, source: string, destination: string) {
  const found = new Route();
  platform.route(platform.findHost(source), platform.findHost(destination), found);
  const ids = [...found.links.subarray(0, found.length)];
  return {
    ids,
    names: ids.map((link) => platform.linkName(link)).join(" "),
    bandwidths: ids.map((link) => platform.linkBandwidth(link)),
    latencySeconds: found.latencySeconds,
  };
}
