import { assertEquals } from "@std/assert";
import { TaskWork } from "../../lib/models/task/task_work.ts";
import { parsePlatform } from "../platform/support.ts";
import { randomPlatform } from "../platform/random_platform.ts";
import { Random } from "../support/random.ts";

function totalsOf(work: TaskWork) {
  const links = work.links.toSorted((one, other) => one - other)
    .map((link) => [link, work.bytesOn(link, false), work.bytesOn(link, true)]);
  return [links, work.latencySeconds, work.latencyTimesBytes];
}

Deno.test("an all-to-all loads every link exactly as its pairs do one by one", () => {
  let starCount = 0;
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const platform = parsePlatform(randomPlatform(seed).xml, "random.xml", () => {});
    const hosts = Array.from({ length: platform.hostCount }, (_, host) => host)
      .filter((host) => host < 2 || random.chance(0.5));
    if (random.chance(0.2)) hosts.push(0);
    if (platform.formStar(hosts)) starCount++;
    const sizeBytes = random.pick([1e6, 1e6 / 7]);
    const fast = new TaskWork(platform), slow = new TaskWork(platform);
    fast.sendAllToAll(hosts, sizeBytes);
    hosts.forEach((source, from) =>
      hosts.forEach((destination, to) => from !== to && slow.send(source, destination, sizeBytes))
    );
    assertEquals(totalsOf(fast), totalsOf(slow), `seed ${seed}`);
  }
  assertEquals(starCount >= 5, true, `only ${starCount} platforms took the short cut`);
});
