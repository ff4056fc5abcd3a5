/** Models of two kinds on one split. A depth is no epoch, so each has a slider of its own. */

import { json } from "../lib/api.js";
import { notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";

/**
 * @param {Schema["RunState"][]} runs
 * @param {(run: Schema["RunState"], ended: () => void) => {element: HTMLElement, close?: () => void}} viewOf
 */
export function rivalsView(runs, viewOf) {
  const [verdict, problem] = [h("h2", { "aria-live": "polite" }), notice()];
  let waiting = runs.length;
  const judge = async () =>
    fill(verdict, (await json(`/runs/${runs[0].id}/captions?beside=${runs[1].id}`)).verdict);
  const views = runs.map((run) => viewOf(run, () => --waiting || problem.guard(judge)));
  const elements = views.map((view) => view.element);
  return {
    element: h("div.rivals", verdict, problem.element, elements),
    close() {
      for (const view of views) view.close?.();
    },
  };
}
