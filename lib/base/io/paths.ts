import { isAbsolute } from "@std/path";

/** `path` as meant from `folder`. It is not normalised, since `..` after a link is the system's. */
export function pathFrom(folder: string, path: string): string {
  return folder === "." || isAbsolute(path) ? path : `${folder}/${path}`;
}
