import { assertEquals } from "@std/assert";
import { compressHosts } from "../../../lib/inspect/crashes/host_list.ts";

Deno.test("hosts are compressed as Slurm writes them, and keep their widths", () => {
  const cases = {
    "n002 n001 n003 n002 n062": "n[001-003,062]",
    "n10 n9 n8": "n[8-10]",
    "n09 n10": "n[09-10]",
    "n9 n010": "n[9,010]",
    "n7": "n7",
    "n1 login n n2": "login,n,n[1-2]",
    "r1n1 r1n2 r2n1": "r1n[1-2],r2n1",
    "gros-1.g5k.fr gros-2.g5k.fr": "gros-[1-2].g5k.fr",
    "n1-ib n2-ib": "n[1-2]-ib",
  };
  for (const [hosts, list] of Object.entries(cases)) {
    assertEquals(compressHosts(hosts.split(" ")), list);
  }
});
