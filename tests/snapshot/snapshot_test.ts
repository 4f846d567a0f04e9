import { assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { InputError, snapshot } from "../../lib/mod.ts";
import { Aliases } from "../../lib/snapshot/aliases.ts";
import { JobWriter } from "../../lib/snapshot/jobs.ts";
import { decayedSeconds } from "../../lib/snapshot/usage.ts";
import { TemporaryFolder } from "../support/prony.ts";

function aliasesOf(...people) {
  const aliases = new Aliases(false);
  for (const name of people) aliases.learn(name);
  return aliases;
}

Deno.test("a part of the machine is renamed if it is named after a user", () => {
  const aliases = aliasesOf("Curie", "al", "gpu");
  assertEquals(
    aliases.shared("partition", "curielab,al-own,normal,gpu,curielab"),
    "private-partition1,private-partition2,normal,gpu,private-partition1",
  );
  assertEquals(aliases.hostList("node", "n[1-2]"), "n[1-2]");
  assertEquals(aliases.hostList("node", "n1,curie[1-2]"), "n1,private-node1,private-node2");
  assertEquals(aliases.features("ib&(curie|al)"), "ib&(private-feature1|private-feature2)");
});

Deno.test("a word that is not common is replaced, though no user is called so", () => {
  const aliases = aliasesOf("mcurie", "pi-bohr");
  assertEquals(
    aliases.shared("partition", "curie,bigmem,gpu-a100,Debug,bohr_gpu,ann,wu-long,müller"),
    "private-partition1,bigmem,gpu-a100,Debug,private-partition2,private-partition3," +
      "private-partition4,private-partition5",
  );
  const list = aliases.hostList("node", "curie-[01-02],node7");
  assertEquals(list, "private-word1x-[01-02],node7");
  assertEquals(aliases.shared("node", "curie-02"), "private-word1x-02");
  assertEquals(
    aliases.resources("cpu=4,mem=8G,gres/gpu:curie=1,gres/gpu:a100=1,license/x@y=1"),
    "cpu=4,mem=8G,gres/gpu:private-word1x=1,gres/gpu:a100=1,license/licence1=1",
  );
});

Deno.test("of a command, only the values that have a known form are kept", () => {
  const names = (...all) => new Set(all);
  const site = { nodeNames: names("n1"), partitionNames: names("main"), gpuTypes: names("a100") };
  const commandOf = (SubmitLine) =>
    new JobWriter(aliasesOf(), site).lineOf({ State: "CANCELLED by 7", NodeList: "", SubmitLine })
      .split(/[|\n]/).filter(Boolean).join(" ");
  assertEquals(
    commandOf(
      "sbatch -p main,ann -w n1 --gres=gpu:a100:2,ann:1 -G 3 --mem 4G -L ann@host /home/ann/a",
    ),
    "CANCELLED sbatch --partition=main --nodelist=n1 --gres=gpu:a100:2 --gpus=3 --mem=4G " +
      "--licenses=licence1 script",
  );
  assertEquals(
    commandOf("srun -J a -d ann -b ann -N ann -x /home/ann -C ann -G ann:1 --exclusive=ann ann"),
    "CANCELLED sbatch --wrap",
  );
});

Deno.test("usage decays while a job runs, and after", () => {
  assertEquals(decayedSeconds(30, 10, Infinity), 20);
  // From two half-lives ago to one, the integral of 2^(-age / 10) is 10 / ln 2 times (1/2 - 1/4).
  assertAlmostEquals(decayedSeconds(20, 10, 10), 3.606738, 1e-6);
});

Deno.test("a bad period, or a folder with other files, is refused before Slurm is asked", async () => {
  using folder = new TemporaryFolder();
  const output = folder.path;
  folder.write("slurm.conf", "the real one");
  await assertRejects(() => snapshot({ since: "01/02/2026", output }), InputError, "2026-01-31");
  await assertRejects(() => snapshot({ since: "2999-01-01", output }), InputError, "is empty");
  await assertRejects(() => snapshot({ since: "2020-01-01", output }), InputError, "a new folder");
  assertEquals(folder.list(), ["slurm.conf"]);
});

Deno.test("another program's site.json does not make a folder a snapshot's", async () => {
  using folder = new TemporaryFolder();
  folder.write("site.json", '{"title": "Our cluster"}');
  const options = { since: "2026-01-01", output: folder.path };
  await assertRejects(() => snapshot(options), InputError, 'not as "prony snapshot" wrote it');
});
