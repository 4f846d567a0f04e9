import { createHash } from "node:crypto";

/** Sixteen hexadecimal digits that change whenever any of the parts does. */
export function contentId(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}
