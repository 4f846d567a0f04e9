/** A platform with round numbers, and a folder in which to run prony on it. */

import { assertEquals } from "@std/assert";
import { runProny, TemporaryFolder } from "../support/prony.ts";

/** Hosts of 1000 flop/s. From a or b to c, a message crosses its own link and then the trunk. */
export const PLATFORM = `<platform version="4.1"><zone id="site" routing="Full">
  <host id="a" speed="1kf"/><host id="b" speed="1kf"/><host id="c" speed="1kf"/>
  <link id="la" bandwidth="4kBps" latency="0.25s"/>
  <link id="lb" bandwidth="4kBps" latency="0.25s"/>
  <link id="trunk" bandwidth="1kBps" latency="0.25s"/>
  <route src="a" dst="c"><link_ctn id="la"/><link_ctn id="trunk"/></route>
  <route src="b" dst="c"><link_ctn id="lb"/><link_ctn id="trunk"/></route>
</zone></platform>`;

/** No factors and no acknowledgements. */
export const PLAIN = ["--cfg=network/model:CM02", "--cfg=network/crosstraffic:0"];

export class AnswersFolder extends TemporaryFolder {
  constructor(files: Record<string, string> = {}) {
    super();
    for (const [name, text] of Object.entries({ "p.xml": PLATFORM, ...files })) {
      this.write(name, text);
    }
  }

  run(...args: string[]) {
    return runProny(args, { cwd: this.path });
  }

  async succeed(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(...args);
    assertEquals(status, 0, stderr);
    return stdout;
  }
}
