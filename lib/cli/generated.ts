import { fromFileUrl } from "@std/path";
import { SurroundingsError } from "../base/errors.ts";

/** A file that a build packs, and names in `variable`. From source, the build's `task` makes it. */
export function generatedText(variable: string, task: string): string {
  const packed = Deno.env.get(variable);
  if (packed !== undefined) return Deno.readTextFileSync(packed);
  const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--import-map=offline/import_map.json", "binary/tasks.ts", task],
    cwd: fromFileUrl(new URL("..", import.meta.url)),
  }).outputSync();
  const decoder = new TextDecoder();
  if (success) return decoder.decode(stdout);
  throw new SurroundingsError(`Cannot generate the ${task}:\n${decoder.decode(stderr)}`);
}
