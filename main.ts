import { runCommandLine } from "./lib/cli/command_line.ts";
import { startDiagnostics } from "./lib/diagnostics/start.ts";

const diagnostics = startDiagnostics();
// Not a top-level `await`: commands load on demand, and the bundler may make them import this file.
runCommandLine(Deno.args, diagnostics).then((status) => {
  diagnostics.finish(status);
  Deno.exit(status);
});
