/** The programs of twins.py, for prony, on a platform whose hosts and links fail. */

import { FailureError, TimeoutError } from "../../../lib/mod.ts";
import { failsWith, spawn, type Twin, upTo } from "../twins.ts";

export const FAILING_TWINS: Record<string, Twin> = {
  deaths(sim, mark) {
    spawn(sim, 0, async (actor) => {
      const children = [2, 1, 3].flatMap((host) =>
        [1, 5].map((size) =>
          spawn(sim, host, async (child) => {
            await child.compute(size * 4e8);
            mark(`${host} ${size} done`);
          })
        )
      );
      for (const [at, child] of children.entries()) {
        await actor.join(child);
        mark(`joined ${at}`);
      }
    });
  },

  cut_off(sim, mark) {
    [[0, 1], [1, 0], [2, 3], [0, 2], [3, 0], [0, 3]].forEach(([source, destination], at) => {
      const attempt = async (call, success, failure) => {
        try {
          await call;
          mark(`${at} has ${success}`);
        } catch (error) {
          if (!(error instanceof FailureError)) throw error;
          mark(`${at} has lost its ${failure}`);
        }
      };
      spawn(sim, source, (actor) => attempt(actor.send(`box ${at}`, 1, 1e8), "sent", "receiver"));
      spawn(sim, destination, (actor) => attempt(actor.receive(`box ${at}`), "received", "sender"));
    });
  },

  retries(sim, mark) {
    spawn(sim, 3, async (actor) => {
      let attempt = 0;
      for (const message of upTo(8)) {
        while (attempt++, await failsWith(FailureError, actor.send("far", message, 3e7))) {
          mark(`attempt ${attempt} fails`);
          await actor.sleep(0.21);
        }
        mark(`message ${message} is sent`);
        await actor.compute(2e8);
      }
    });
    spawn(sim, 4, async (actor) => {
      for (let count = 0; count < 8;) {
        if (!await failsWith(FailureError, actor.receive("far"))) count++;
      }
    });
  },

  lost_tasks(sim, mark) {
    const work = (host) => async (actor) => {
      while (true) {
        try {
          const task = await actor.receive(`to ${host}`);
          await actor.compute(2.3e8 + task * 1e7);
          mark(`${host} has done ${task}`);
        } catch (error) {
          if (!(error instanceof FailureError)) throw error;
        }
      }
    };
    for (const host of [1, 2, 3, 4]) {
      spawn(sim, 0, async (actor) => {
        const worker = spawn(sim, host, work(host));
        for (const task of upTo(6)) {
          const error = await actor.send(`to ${host}`, task, 1e7, { timeout: 1 }).catch((it) => it);
          if (error instanceof TimeoutError) mark(`${host} has not taken ${task}`);
          if (!(error instanceof FailureError)) continue;
          mark(`${host} has lost ${task}`);
          await actor.sleep(0.3);
        }
        actor.kill(worker);
      });
    }
  },

  respawns(sim, mark) {
    let doneCount = 0;
    const work = async (actor) => {
      while (doneCount < 12) {
        await actor.compute(3.3e8);
        mark(`step ${++doneCount}`);
      }
    };
    spawn(sim, 0, async (actor) => {
      for (let life = 1; doneCount < 12; life++) {
        await actor.join(spawn(sim, 2, work));
        mark(`life ${life} ends`);
        await actor.sleep(0.25);
      }
    });
  },
};
