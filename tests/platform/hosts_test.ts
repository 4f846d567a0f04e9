import { assert, assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { Random } from "../support/random.ts";
import { cluster, hosts, platformOf, zone } from "./support.ts";

Deno.test("names are found, ordered and checked for twins as a plain list of them would be", () => {
  let clashes = 0;
  for (let seed = 0; seed < 400; seed++) {
    const random = new Random(seed);
    const names: string[] = [];
    let xml = "";
    for (const id of ["a", "b", "c"]) {
      const prefix = random.pick(["", "n", "n1", "n10", "n2", "n1-"]);
      const suffix = random.pick(["", "", "0", "1", "-1", "x"]);
      const ranges = [0, 1].map(() => {
        const low = Math.floor(random.magnitude(0.5, 3000));
        const high = low + Math.floor(random.magnitude(0.5, 150));
        for (let number = low; number <= high; number++) names.push(prefix + number + suffix);
        return `${low}-${high}`;
      });
      xml += cluster(ranges.join(), { id, prefix, suffix });
    }
    names.push(`n${random.integer(0, 200)}`);
    xml += zone("z", "Full", hosts(names.at(-1)!));
    if (new Set(names).size < names.length) {
      const { message } = assertThrows(() => platformOf(xml), InputError, "declared twice");
      const twin = /Host "(.*?)"/.exec(message)![1]!;
      assert(names.indexOf(twin) < names.lastIndexOf(twin), `seed ${seed}`);
      clashes++;
      continue;
    }
    const platform = platformOf(xml);
    assertEquals(names.map((name) => platform.findHost(name)), [...names.keys()], `seed ${seed}`);
    for (const count of [1, 2, 17, names.length + 1]) {
      const ordered = [...platform.hostsInNameOrder(count)].map((host) => platform.hostName(host));
      assertEquals(ordered, names.toSorted().slice(0, count), `seed ${seed}`);
    }
  }
  assert(clashes > 50 && clashes < 350);
});

Deno.test("a name with a leading zero or a number outside the radical is no host", () => {
  const platform = platformOf(cluster("0-9,20"));
  assertEquals(
    ["n07", "n00", "n10", "n", "7", "n7 "].map((name) => platform.findHost(name)),
    Array(6).fill(-1),
  );
});

Deno.test("names are ordered by their bytes", () => {
  const platform = platformOf(zone("z", "Full", hosts("😀 Ａ é gpu Big")));
  assertEquals([...platform.hostsInNameOrder(5)], [4, 3, 2, 1, 0]);
});

Deno.test("a twin among millions of hosts is found", () => {
  const xml = cluster("0-19999999") + "\n" + cluster("9999999-29999999", { id: "d", prefix: "n1" });
  assertThrows(() => platformOf(xml), InputError, 'p.xml:2: Host "n19999999" is declared twice');
});
