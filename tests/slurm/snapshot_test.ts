import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { gunzipSync } from "node:zlib";
import { sleep } from "../../lib/base/mod.ts";
import { testUnless } from "../support/peers.ts";
import { waitUntil } from "../support/process.ts";
import { BINARY, TemporaryFolder } from "../support/prony.ts";
import { Cluster, missingForSlurm } from "./cluster.ts";

/** Users that every Debian has. `games` has a partition, and so has Curie, who is no user. */
const SETTING = `AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
PriorityType=priority/multifactor
PriorityWeightFairshare=1000
PriorityDecayHalfLife=1-0
Licenses=secretlicence:2
PartitionName=games-own Nodes=n2 AllowAccounts=secretlab
PartitionName=curie Nodes=n1
GresTypes=curiekey
AccountingStorageTRES=gres/curiekey
PriorityWeightTRES=CPU=1,GRES/curiekey=1
JobCompPass=secret`;

const ACCOUNTING = [
  "add qos urgent Priority=10 MaxJobsPerUser=2",
  "add qos curie_grant",
  "add account secretfaculty Fairshare=3",
  "add account secretlab Parent=secretfaculty GrpTRES=cpu=64",
  "add user games,backup Account=secretlab QOS=normal,urgent DefaultQOS=normal",
];
const PRIVATE_WORD = /games|backup|secret|munge|curie/i;

const as = (user) => ["setpriv", `--reuid=${user}`, "--regid=65534", "--clear-groups"];
const localTime = () => Temporal.Now.plainDateTimeISO().toString({ smallestUnit: "second" });

testUnless(
  missingForSlurm("/usr/sbin/slurmdbd", "/usr/sbin/mariadbd", "setpriv"),
  "an ordinary user's snapshot of a real Slurm leads to a report, and names nobody",
  async () => {
    await using cluster = new Cluster(SETTING, ["n1", "n2"]);
    using folder = new TemporaryFolder();
    await cluster.start();
    for (const words of ACCOUNTING) await cluster.lines("sacctmgr", "-i", ...words.split(" "));
    const submit = async (user, ...words) => {
      const command = ["sbatch", "--parsable", "--chdir=/tmp", "--output=/dev/null", "--time=5"];
      // The controller hears of a new user a moment after the database.
      for (let tries = 0;; tries++, await sleep(200)) {
        const { status, stdout, stderr } = await cluster.run([...as(user), ...command, ...words]);
        if (status === 0) return stdout.trim();
        assert(tries < 100, stderr);
      }
    };
    const endedCount = async () =>
      (await cluster.lines("sacct", "-anX", "-o", "State")).filter((it) => /COMP|CANC/.test(it))
        .length;

    await submit("games", "-n4", "--wrap", "sleep 1");
    await waitUntil(async () => await endedCount() === 1);
    // Slurm's dates are whole seconds.
    await sleep(1100);
    const since = localTime();
    const first = await submit(
      "games",
      "-N2",
      "--exclusive",
      "-J",
      "secret|name\nx",
      "--wrap",
      "sleep 4",
    );
    await submit(
      "backup",
      "--depend",
      `afterok:${first}`,
      "-q",
      "urgent",
      "--comment",
      "a -w secret",
      "--wrap",
      "true",
    );
    await submit("backup", "--array=1-2%1", "--mem=100", "--wrap", "echo secret | cat\ntrue");
    await submit("games", "-p", "games-own", "--export=ALL,TOKEN=secret", "--wrap", "true");
    await cluster.lines("scancel", await submit("games", "-N2", "--wrap", "sleep 60"));
    await waitUntil(async () => await endedCount() === 7);
    await cluster.lines("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=secret");
    await cluster.lines(
      ..."scontrol create reservation=secretcourse start=now+3600 duration=60 nodes=n1 users=games"
        .split(" "),
    );
    const events = () => cluster.lines("sacctmgr", "-n", "show", "event", "event=node");
    await waitUntil(async () => (await events()).length > 0);
    await sleep(1100);

    Deno.chmodSync(folder.path, 0o777);
    Deno.copyFileSync(BINARY, folder.file("prony"));
    const attempt = (...words) => {
      const options = {
        cwd: folder.path,
        env: { HOME: folder.path, TMPDIR: folder.path, PRONY_RUN_DIR: folder.path },
      };
      return cluster.run([...as("nobody"), "./prony", ...words], options);
    };
    const prony = async (...words) => {
      const { status, stdout, stderr } = await attempt(...words);
      assertEquals(status, 0, stderr);
      return stdout + stderr;
    };
    const said = await prony("snapshot", "--since", since, "-o", "site");
    assertStringIncludes(said, "2 nodes and 6 jobs");
    assertStringIncludes(said, "games-own is private-partition1");
    assertStringIncludes(said, "curie_grant is private-qos1");
    for (const { name } of Deno.readDirSync(folder.file("site"))) {
      assertEquals(PRIVATE_WORD.exec(folder.read(`site/${name}`))?.input, undefined, name);
    }
    assertStringIncludes(
      folder.read("site/associations.txt"),
      "\naccount1|||account2|1|||||cpu=64|",
    );
    assertStringIncludes(folder.read("site/sacct.txt"), `|sbatch --dependency=afterok:${first} `);
    // The first job held 4 CPUs for a second or more.
    assert(Number(/account1\|user1\|main\|(\d+)/.exec(folder.read("site/usage.txt"))[1]) >= 4);

    const today = await prony("batch", "--site", "site", "-e", "today");
    assertStringIncludes(today, "reservations: 1, outages: 1");
    assertStringIncludes(today, "rows              6 read: 6 used");
    assertStringIncludes(today, "over 5 jobs");
    const changes = ["--set", "PriorityWeightAge=5000", "--add-nodes", "main=+100%"];
    assertStringIncludes(
      await prony("batch", "--site", "site", ...changes, "-e", "plan"),
      "4 nodes",
    );
    await prony("report", "today", "plan");
    const [, data] = /id="data">([^<]*)/.exec(folder.read("report.html"));
    assertStringIncludes(`${gunzipSync(Uint8Array.fromBase64(data))}`, "account1");
    assertStringIncludes(
      await prony("snapshot", "--since", since, "-o", "named", "--keep-names"),
      "kept",
    );
    assertStringIncludes(folder.read("named/sacct.txt"), "|secret_name_x|games|secretlab|");
    assert(!/TOKEN|munge/.test(folder.read("named/sacct.txt") + folder.read("named/slurm.conf")));

    await cluster.lines("sh", "-c", 'echo PrivateData=jobs >> "${SLURM_CONF%/*}/slurmdbd.conf"');
    await cluster.lines("sacctmgr", "-i", "reconfigure");
    const blind = await attempt("snapshot", "--since", since, "-o", "blind");
    assertEquals([blind.status, folder.list().includes("blind")], [1, false]);
    assertStringIncludes(blind.stderr, "only your own jobs");
  },
);
