/** A small campaign, two of whose schedulers go wrong while `TROUBLE` is set. */

import { readTable } from "../../lib/base/formats/table.ts";
import { BINARY, inProject, TemporaryFolder } from "../support/prony.ts";

const FCFS = `export { default } from "./fcfs.ts";`;

export class Study extends TemporaryFolder {
  constructor(matrix: Record<string, unknown[]>, readonly output = "study") {
    super();
    for (const name of ["jobs.json", "fcfs.ts"]) {
      Deno.copyFileSync(inProject(`fixtures/examples/${name}`), this.file(name));
    }
    const troubled = (code: string) => `${FCFS}\nif (Deno.env.has("TROUBLE")) { ${code} }\n`;
    const sleep = "await new Promise((resolve) => setTimeout(resolve, 1e6));";
    this.write("hang.ts", troubled(`Deno.writeTextFileSync("hanging", ""); ${sleep}`));
    this.write("crash.ts", troubled(`Deno.kill(Deno.pid, "SIGSEGV"); ${sleep}`));
    const args = ["-w", "jobs.json", "--hosts" in matrix ? "--scheduler=easy" : "--hosts=32"];
    this.write("campaign.json", JSON.stringify({ command: "batch", args, matrix }));
  }

  /** The command that sweeps the campaign. */
  sweep(...flags: string[]): string[] {
    return [...this.visit(...flags), this.file("campaign.json")];
  }

  /** The command that comes back to the folder. */
  visit(...flags: string[]): string[] {
    return [BINARY, "sweep", "-o", this.file(this.output), ...flags];
  }

  /** Without the wall times. */
  rows(output = this.output): Record<string, string>[] {
    const rows: Record<string, string>[] = [];
    readTable(this.file(output, "results.csv"), "results", ["status"], (row) => {
      const columns = row.columns.filter((name) => name !== "wall_seconds");
      rows.push(Object.fromEntries(columns.map((name) => [name, row.text(name)])));
    });
    return rows;
  }

  statuses(): string[] {
    return this.rows().map(({ status }) => status!);
  }
}
