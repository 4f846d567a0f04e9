/** The text of `--help`, made from what the commands declare. */

import type { Option } from "../../base/flags/mod.ts";
import { DIAGNOSTICS_OPTIONS } from "../../diagnostics/mod.ts";
import type { Command } from "../command.ts";

const HELP_OPTION: Option = { name: "help", short: "h", help: "show this help" };

const LINE_WIDTH = 100;

/** Every flag that a command takes. */
export function optionsOf({ options, simulates }: Command): Option[] {
  return [...options, ...simulates ? DIAGNOSTICS_OPTIONS : [], HELP_OPTION];
}

export function commandHelp(name: string, command: Command): string {
  return [
    `Usage: prony ${name} ${command.usage}\n`,
    `${command.description.split("\n").flatMap((line) => wrap(line, LINE_WIDTH)).join("\n")}\n`,
    section("Flags", [...command.options, HELP_OPTION].map(optionRow)),
    ...command.simulates ? [section("Diagnostics", DIAGNOSTICS_OPTIONS.map(optionRow))] : [],
    `Example:\n${command.example.replace(/^/gm, "  ")}\n`,
  ].join("\n");
}

type Row = readonly [term: string, meaning: string];

function optionRow({ name, short, alias, value, repeatable, help }: Option): Row {
  const otherName = short ? `-${short}, ` : alias ? `--${alias}, ` : "    ";
  const term = `${otherName}--${name}${value ? ` ${value}` : ""}`;
  return [term, repeatable ? `${help} (may be repeated)` : help];
}

export function section(title: string, rows: readonly Row[]): string {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  const lines = rows.map(([term, meaning]) =>
    `  ${term}`.padEnd(indent) + wrap(meaning, LINE_WIDTH - indent).join(`\n${" ".repeat(indent)}`)
  );
  return `${title}:\n${lines.join("\n")}\n`;
}

function wrap(text: string, width: number): string[] {
  if (text.length <= width) return [text];
  const gap = text.lastIndexOf(" ", width);
  return gap <= 0 ? [text] : [text.slice(0, gap), ...wrap(text.slice(gap + 1), width)];
}
