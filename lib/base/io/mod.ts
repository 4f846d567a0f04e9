/**
 * Reads users' files and modules, and writes results so that each is whole or absent.
 *
 * @module
 */

export { statusOf, unlessItFails } from "./best_effort.ts";
export { fileIdentity, isEntry } from "./file_identity.ts";
export { generatedText, ownProgram } from "./generated.ts";
export {
  decodeInput,
  InputFile,
  type ReadBytes,
  readInputBytes,
  readInputText,
  streamInput,
  textPieces,
} from "./input.ts";
export { MODULE_NAME, moduleFiles } from "./module_files.ts";
export {
  createOutput,
  makeTemporaryFile,
  OutputFile,
  refuseForeignLink,
  writing,
} from "./output.ts";
export { refuseOverwriting } from "./overwriting.ts";
export { pathFrom } from "./paths.ts";
export { Phrase } from "./phrase.ts";
export { filesBelow, readTextTree } from "./text_tree.ts";
export { importDefault, shownWithOwnStack } from "./user_code.ts";
export { createReplacement, writeWholeFile, writeWholeFiles } from "./whole_file.ts";
export { encodeRun, END_OF_RUN, takeNextRun, WORKER_VARIABLE } from "./worker_channel.ts";
