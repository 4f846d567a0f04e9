/** All that can be called in a core. It is also where the compiler starts. */

export * from "./exports/applications.ts";
export * from "./exports/events.ts";
export * from "./exports/flows.ts";
export * from "./exports/inspection.ts";
export * from "./exports/lines.ts";
