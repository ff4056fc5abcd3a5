/** Waiting for a study, projection or autoencoder, and showing what it has found. */

import { findingsCard } from "../draw/findings.js";
import { json, onScreen, pause, send } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";

/** @param {string} path Of the work, such as /studies/ID. */
export function outcomeView(path) {
  const problem = notice();
  const stop = button(t("Stop"), () =>
    problem.guard(() => json(`${path}/cancel`, { method: "POST" })),
  );
  const waiting = h("div.card.bar", h("h2", { role: "status" }, NAMES.running), stop);
  const element = h("div", problem.element, waiting);
  let closed = false;
  async function follow() {
    while (await onScreen(element, () => closed)) {
      const reply = await send(`${path}/findings?wait=3`);
      if (reply.status !== 202) return fill(element, findingsCard(await reply.json()));
      await pause(200);
    }
  }
  problem.guard(follow).then(() => waiting.remove());
  return { element, close: () => (closed = true) };
}
