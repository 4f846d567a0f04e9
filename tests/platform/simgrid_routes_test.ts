import { assertEquals } from "@std/assert";
import { fromFileUrl } from "@std/path";
import { loadPlatform } from "../../lib/platform/load.ts";
import { PYTHON, testWithSimGridBinding } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { randomPlatform } from "./random_platform.ts";
import { routeBetween } from "./support.ts";

const SCRIPT = fromFileUrl(new URL("simgrid_routes.py", import.meta.url));

testWithSimGridBinding(
  "every route of random platforms has SimGrid's links and latency",
  async () => {
    const path = Deno.makeTempFileSync({ suffix: ".xml" });
    try {
      for (let seed = 0; seed < 20; seed++) await compareRoutes(seed, path);
    } finally {
      Deno.removeSync(path);
    }
  },
);

async function compareRoutes(seed: number, path: string): Promise<void> {
  const { xml, hosts } = randomPlatform(seed);
  Deno.writeTextFileSync(path, xml);
  const { status, stdout, stderr } = await run([PYTHON, SCRIPT, path], {
    stdin: JSON.stringify(hosts),
  });
  assertEquals(status, 0, stderr);
  const theirRoutes: { links: [string, number][]; latency: number }[] = JSON.parse(stdout);
  const platform = loadPlatform(path, (message) => {
    throw new Error(message);
  });
  // SimGrid's Dijkstra lists links out of order, which changes no time.
  const inOrder = (links: string[]) => xml.includes("Dijkstra") ? links.sort() : links;
  for (const source of hosts) {
    for (const destination of hosts) {
      const { ids, latencySeconds } = routeBetween(platform, source, destination);
      const ours = ids.map((link) => `${platform.linkName(link)},${platform.linkBandwidth(link)}`);
      const theirs = theirRoutes.shift()!;
      assertEquals(
        [inOrder(ours), latencySeconds],
        [inOrder(theirs.links.map(String)), theirs.latency],
        `seed ${seed}, ${source} to ${destination}`,
      );
    }
  }
}
