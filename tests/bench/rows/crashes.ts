/** `prony crashes` on the reports of a large job, beside Deno reading the same files. */

import { measure, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

const REPORTS = 10_000;
const READ_ALL = 'for (const { name } of Deno.readDirSync(".")) Deno.readTextFileSync(name)';

function report(pid: number): string {
  const lines = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => `  ${line(index)}\n`).join("");
  return `prony:${pid} terminated with signal 11 at PC=0x${pid}0 SP=0x7f0. Backtrace:\n` +
    lines(20, (depth) => `#${depth} step${depth} at lib/kernel/kernel.ts:${depth + 1}`) +
    `cause: SIGSEGV\ntime: ${pid}.000\nformat: 1\nhost: n${pid}\nlast events:\n` +
    lines(40, (event) => `event ${event} at 1.5 s: job w0!${event} starts on 0-2`) +
    "rerun: this command brakes just before that event\n  prony batch\n";
}

export const CRASHES_ROW: Row = {
  name: "crashes",
  run({ prony, runs }) {
    const folder = Deno.makeTempDirSync();
    try {
      for (let pid = 1; pid <= REPORTS; pid++) {
        Deno.writeTextFileSync(`${folder}/prony-${pid},n${pid}.btr`, report(pid));
      }
      const ours = medianOf(runs, () => measure([prony, "crashes", "--json", "."], folder));
      checkResult("the largest group", JSON.parse(ours.stdout).groups[0].count, REPORTS, 0);
      const reference = medianOf(runs, () => measure([Deno.execPath(), "eval", READ_ALL], folder));
      const ratio = ours.seconds / reference.seconds;
      return { ours, reference, referenceName: "reading the files", ratio, target: { atMost: 20 } };
    } finally {
      Deno.removeSync(folder, { recursive: true });
    }
  },
};
