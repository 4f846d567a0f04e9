import type { BatchOptions } from "../options.ts";

/** What a launcher asks before it starts the simulator and its scheduler, as JSON. */
export function executionContext(options: BatchOptions): string {
  const { socketEndpoint = "", export: prefix = "" } = options;
  return JSON.stringify({ socket_endpoint: socketEndpoint, export_prefix: prefix });
}
