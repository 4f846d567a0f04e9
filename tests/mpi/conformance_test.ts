/** The cases of fixtures/conformance/replay, whose times were recorded from SimGrid 3.32. */

import { assertAlmostEquals, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { Replay } from "../../lib/mpi/replay.ts";
import { Sanitizer } from "../../lib/sanitizer/sanitizer.ts";
import { testWithPeer } from "../support/peers.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";
import { dumpTimeline } from "./paje_dump.ts";

const CASES = inProject("fixtures/conformance/replay/cases");

/** SimGrid merges events less than 1e-9 s apart, so its dates are uncertain by that much. */
function assertSameDate(actual: number, expected: number, what: string): void {
  assertAlmostEquals(actual, expected, Math.max(2e-9, 1e-6 * expected), what);
}

function replayCase(folder: string, args: string[], timeline?: string) {
  const valueOf = (flag: string) => args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
  const hostfile = valueOf("--hostfile"), warnings: string[] = [];
  const warn = (message: string) => warnings.push(message);
  const replay = new Replay({
    platform: join(folder, valueOf("-p")!),
    trace: join(folder, args.at(-1)!),
    hostfile: hostfile && join(folder, hostfile),
    ranks: Number(valueOf("-n")) || undefined,
    cfg: args.flatMap((argument) => argument.match(/^--cfg=(.*)/)?.[1] ?? []),
    paje: timeline,
  }, {
    warn,
    sanitizer: new Sanitizer({ isThorough: true, warn }),
    debugLog: NO_DEBUG_LOG,
  });
  try {
    replay.kernel.run();
    return { ...replay.conclude(), warnings };
  } finally {
    replay.close();
  }
}

for (const name of [...Deno.readDirSync(CASES)].map((entry) => entry.name).sort()) {
  const folder = join(CASES, name);
  const expected = JSON.parse(Deno.readTextFileSync(join(folder, "case.json")));

  Deno.test(`${name}: ${expected.about}`, () => {
    const { makespan, ranks, warnings } = replayCase(folder, expected.args);
    const leaks = warnings.filter((warning) => warning.endsWith("[request-leak]"));
    assertEquals(warnings, leaks);
    assertEquals(leaks.length > 0, expected.about.includes("never waited for"));
    assertSameDate(makespan, expected.makespan, "for the makespan");
    assertEquals(ranks.length, expected.ranks.length);
    for (const { rank, host, finish } of ranks) {
      assertEquals(host, expected.ranks[rank].host);
      assertSameDate(finish, expected.ranks[rank].finish, `for rank ${rank}`);
    }
  });

  if (expected.links === undefined) continue;
  testWithPeer("pj_dump", `${name}: the timeline has the recorded links`, async () => {
    using output = new TemporaryFolder();
    replayCase(folder, expected.args, output.file("out.paje"));
    const { links } = await dumpTimeline(output.file("out.paje"));
    assertEquals(links.length, expected.links.length);
    links.forEach((link, index) =>
      link.forEach((value, at) => assertSameDate(value, expected.links[index][at], `in ${link}`))
    );
  });
}
