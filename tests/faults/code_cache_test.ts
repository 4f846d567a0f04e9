import { DatabaseSync } from "node:sqlite";
import { assert, assertEquals } from "@std/assert";
import { CACHE_NAME, DEMO } from "../binary/support.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

testWithBinary("damage inside the runtime's compiled code is noticed and repaired", async () => {
  using folder = new TemporaryFolder();
  const start = () => runProny(DEMO, { cwd: folder.path, env: { TMPDIR: folder.path } });
  const expected = await start();
  const path = folder.file(CACHE_NAME, folder.list(CACHE_NAME)[0], "deno-replay/v8_code_cache_v2");
  const damage = (bytes) => bytes.fill(0x55, bytes.length >> 1, (bytes.length >> 1) + 200);

  Deno.writeFileSync(`${path}-wal`, damage(Deno.readFileSync(`${path}-wal`)));
  assertEquals(await start(), expected);

  // Closing moves the entries from the log, which has checksums, to the main file.
  const damageEntries = () => {
    using database = new DatabaseSync(path);
    const update = database.prepare("UPDATE codecache SET data = ? WHERE specifier = ?");
    const entries = database.prepare("SELECT specifier, data FROM codecache").all();
    const hurt = entries.filter(({ data }) => data.length > 2000);
    for (const { specifier, data } of hurt) update.run(damage(data), specifier);
    return hurt;
  };
  for (let round = 0; round < 2; round++) {
    const hurt = damageEntries();
    assert(hurt.length > 0);
    assertEquals(await start(), expected);
    using database = new DatabaseSync(path);
    const find = database.prepare("SELECT specifier FROM codecache WHERE data = ?");
    assertEquals(hurt.flatMap(({ data }) => find.all(data)), []);
  }
});
