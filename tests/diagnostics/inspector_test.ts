import { generatedPositionFor, LEAST_UPPER_BOUND, TraceMap } from "@jridgewell/trace-mapping";
import { assert, assertEquals, assertMatch } from "@std/assert";
import connect from "chrome-remote-interface";
import { BATCH, REPLAY, Stage, START_LINE } from "../inspect/debugger/stage.ts";
import { missingPeers, testUnless } from "../support/peers.ts";
import { run as runCommand } from "../support/process.ts";
import { BINARY, MISSING_FOR_BINARY, runProny, testWithBinary } from "../support/prony.ts";
import { portsOf } from "./scene.ts";

testWithBinary(
  "another DevTools client attaches at the brake and stops in a .ts file",
  async () => {
    using stage = new Stage();
    await using run = await stage.braked([...BATCH, "--brake", stage.write("hold", "")]);
    const client = await connect({ target: stage.addressOf(run).href, local: true });
    try {
      const { Debugger } = client, scripts = [];
      Debugger.on("scriptParsed", (script) => scripts.push(script));
      await Debugger.enable();
      const { scriptId, sourceMapURL } = scripts.find(({ url }) => url.endsWith("/mine.ts"));
      const map = new TraceMap(await (await fetch(sourceMapURL)).text());
      const wanted = {
        source: map.sources[0],
        line: START_LINE,
        column: 0,
        bias: LEAST_UPPER_BOUND,
      };
      const { line, column } = generatedPositionFor(map, wanted);
      const location = { scriptId, lineNumber: line - 1, columnNumber: column };
      await Debugger.setBreakpoint({ location });
      const paused = Debugger.paused();
      Deno.removeSync(stage.file("hold"));
      const [{ callFrameId, functionName }] = (await paused).callFrames;
      const { result } = await Debugger.evaluateOnCallFrame({ callFrameId, expression: "job.id" });
      assertEquals([functionName, result.value], ["decide", "w0!a"]);
    } finally {
      await client.close();
    }
    assertEquals((await run.finished).status, 0);
  },
);

testWithBinary("a port opens for a brake or a debugger, and for nothing else", async () => {
  using stage = new Stage();
  stage.write("hold", "");
  // The scheduler's file never ends loading, so each run stays until it has been looked at.
  stage.write(
    "mine.ts",
    'console.error("loading"); await new Promise(() => setInterval(Date, 99));',
  );
  const cases = [
    [[], {}, 0],
    [["--brake-timeout", "5"], {}, 0],
    [["--brake=hold"], {}, 1],
    [["--brake-at", "5"], {}, 1],
    [["--debugger"], { PRONY_DEBUGGER: "0" }, 1],
    [[], { PRONY_DEBUGGER: "1" }, 1],
    [[], { PRONY_BRAKE_AT_EVENT: "3" }, 1],
    [[], { HFI_BRAKE_FILE_NAME: "hold" }, 1],
    [[], { HFI_BRAKE_FILE_NAME: "hold", PRONY_BRAKE_FILE_NAME: "" }, 0],
    [["--brake", "hold", "--no-debugger"], { PRONY_DEBUGGER: "1" }, 0],
    [["--brake", "hold"], { PRONY_DEBUGGER: "0" }, 0],
  ];
  for (const [flags, env, portCount] of cases) {
    await using run = stage.start([...BATCH, ...flags], env);
    await run.waitFor("loading");
    const ports = portsOf(run.pid), name = JSON.stringify([flags, env]);
    assertEquals(ports.length, portCount, name);
    assertEquals(stage.addressFiles(run).length, portCount, name);
    for (const port of ports) assertMatch(port, /^\s*\d+: 0100007F:/);
  }
});

testWithBinary("the address is in one private file, which goes with the run", async () => {
  using stage = new Stage();
  const flags = ["--brake-at", "0", "--debug", "all", "--debug-file", "log"];
  await using run = await stage.braked([...REPLAY, ...flags]);
  const [addressFile] = stage.addressFiles(run), secret = stage.addressOf(run).pathname.slice(1);
  assertMatch(secret, /^[\da-f-]{36}$/);
  assertEquals(Deno.statSync(addressFile).mode & 0o777, 0o600);
  const told = ["cmdline", "environ"].map((name) =>
    Deno.readTextFileSync(`/proc/${run.pid}/${name}`)
  );
  run.kill("SIGTERM");
  const { stdout, stderr } = await run.finished;
  assert(![...told, stdout, stderr, stage.read("log")].join().includes(secret));
  assertEquals([stage.addressFiles(run), stage.brakeFiles()], [[], []]);
});

testWithBinary("attach does not tell the address to a proxy", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...REPLAY, "--brake-at", "0"]);
  let requestCount = 0;
  await using proxy = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(`${++requestCount}`, { status: 502 }),
  );
  const url = `http://127.0.0.1:${proxy.addr.port}`;
  const env = { http_proxy: url, HTTP_PROXY: url, ALL_PROXY: url, NO_PROXY: "", no_proxy: "" };
  const { status } = await runProny(["attach", `${run.pid}`], {
    ...stage.options(env),
    stdin: "now",
  });
  assertEquals([status, requestCount], [0, 0]);
});

testUnless(
  MISSING_FOR_BINARY ??
    (Deno.uid() === 0 ? missingPeers(["setpriv", "bash"]) : "needs root, to be another user"),
  "a second user finds no way into a braked run",
  async () => {
    using stage = new Stage();
    Deno.chmodSync(stage.path, 0o1777);
    Deno.copyFileSync(BINARY, stage.file("prony"));
    await using run = await stage.braked([...REPLAY, "--brake-at", "0"]);
    const { port, pathname } = stage.addressOf(run);
    const asNobody = (...words) =>
      runCommand(
        ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", ...words],
        stage.options({ TMPDIR: stage.path }),
      );
    const ask = async (path, ...headers) => {
      const request = [`GET ${path} HTTP/1.1`, `Host: 127.0.0.1:${port}`, ...headers, "", ""];
      const script = `exec 3<> /dev/tcp/127.0.0.1/${port}; printf %s "$0" >&3; ` +
        (headers.includes("Connection: close") ? "cat <&3" : "head -n 1 <&3");
      return (await asNobody("bash", "-c", script, request.join("\r\n"))).stdout;
    };
    const upgrade = (path) =>
      ask(
        path,
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
      );

    assertMatch((await asNobody("cat", stage.addressFiles(run)[0])).stderr, /Permission denied/);
    const attach = await asNobody("./prony", "attach", `${run.pid}`);
    assertEquals([attach.status, attach.stdout], [2, ""]);
    for (const path of ["/json", "/json/list", "/json/version", "/"]) {
      const answer = await ask(path, "Connection: close");
      assert(answer.startsWith("HTTP/") && !answer.includes(pathname), answer);
    }
    for (const path of ["/", `/${crypto.randomUUID()}`]) {
      assertMatch(await upgrade(path), / 4\d\d /);
    }
    assertMatch(await upgrade(pathname), / 101 /, "the same request with the secret gets in");
  },
);
