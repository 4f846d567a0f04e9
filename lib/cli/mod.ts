/**
 * The commands. Each parses its flags, calls the library and prints.
 *
 * @module
 */

export { dispatch } from "./command_line.ts";
export { launch } from "./launch.ts";
