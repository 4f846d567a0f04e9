import { assertEquals, assertStringIncludes } from "@std/assert";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { run } from "./process.ts";

/**
 * A test in a process of its own, `file` being `import.meta.url`. Test files run side by side in one
 * process, so they share its current folder, its variables and its open files.
 */
export function testAlone(file: string, name: string, body: () => void | Promise<void>): void {
  if (Deno.env.has("PRONY_TEST_ALONE")) return Deno.test(name, body);
  Deno.test(name, async () => {
    const flags = ["-A", "--no-check", ...(await chooseStd()).flags, "--filter", name];
    const { status, stdout, stderr } = await run([Deno.execPath(), "test", ...flags, file], {
      env: { PRONY_TEST_ALONE: "1", NO_COLOR: "1" },
    });
    assertEquals(status, 0, stdout + stderr);
    assertStringIncludes(stdout, " 1 passed");
  });
}
