import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { readTable } from "../../lib/base/formats/table.ts";
import { TemporaryFolder } from "../support/prony.ts";

function read(content) {
  using folder = new TemporaryFolder();
  const rows = [];
  readTable(folder.write("t.csv", content), "table", ["job_id", "time"], (row) => {
    rows.push([row.text("job_id"), row.number("time"), row.optionalNumber("limit")]);
  });
  return rows;
}

Deno.test("a table reads the same however it was saved", () => {
  const forms = [
    'job_id,time,limit\n"a,b",1500.5,\nc,2,7\n',
    '\uFEFFjob_id,time,limit\r\n"a,b",1500.5,NA\r\nc,2,7',
    'job_id,time,limit\r"a,b",1500.5,\rc,2,7\r',
    "sep=;\nJobs of March;;\n\nJob ID;TIME;Limit\na,b;1500.5;\n;;\nc;2;7\n\n",
    "limit\tnote\ttime\tjob_id\n\tx\t1.5005E+03\ta,b\n7\ty\t2.0\tc\n",
    ',"job_id","time","limit",,\n,"a,b"," 1500.5 ","",,\n,"c","2","7",,\n',
    "job_id|time|limit\na,b|1500.5\nc|2|7\n",
  ];
  for (const form of forms) assertEquals(read(form), [["a,b", 1500.5, NaN], ["c", 2, 7]], form);
});

Deno.test("what is ambiguous or broken is refused with its line and cause", () => {
  const faults = [
    ["job_id;time\na;1\nb;1,5\n", ':3: Cannot use "1,5" as "time": its comma may be a decimal'],
    ['job_id,time\na,"1,234.5"\n', "may group thousands"],
    ["job_id,time\na,1,5\n", ":2: This row has 3 cells under 2 columns: write numbers with a"],
    ['Title\njob_id,time\n"a\nb",1\nc,0x10\n', ':5: Cannot use "0x10"'],
    ["job_id,time\na,1e999\n", 'Cannot use "1e999"'],
    ["job_id,time\na,\n", ':2: "time" has no value'],
    ["job_id,time,Time\n", ':1: Two columns are named "time"'],
    ["Title\njob_id,date\n", ':2: Cannot read the table: it needs a header with "time"'],
    ["job_id,time,limit\na,1,2\nb,1", ":3: The file ends in the middle of this row"],
    ['job_id,time,note\na,1,"x\nb,2,y\n', ":2: A quote opens in this row and never closes"],
    ["", "it is empty"],
    [[..."job_id,time\n"].join("\0"), "it is not UTF-8 text"],
  ];
  for (const [text, message] of faults) assertThrows(() => read(text), InputError, message);
});

Deno.test("a column that is named after a flag keeps its case", () => {
  using folder = new TemporaryFolder();
  let columns;
  readTable(folder.write("t.csv", "Run,'-w,-W\n1,a,b\n"), "table", ["run"], (row) => {
    columns = row.columns;
  });
  assertEquals(columns, ["run", "-w", "-W"]);
});
