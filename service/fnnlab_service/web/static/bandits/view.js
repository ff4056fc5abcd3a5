/** Bandits: first by hand, and then for algorithms. */

import { button } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { remember } from "../lib/route.js";
import { gameView } from "./game.js";
import { policiesView } from "./policies.js";

export function banditsView() {
  /** Each tab's latest state. @type {Record<string, State>} */
  const states = { game: {}, policies: {} };
  let shown = "game";
  const keeper = (/** @type {string} */ tab) => (/** @type {State} */ state) => {
    states[tab] = state;
    if (tab === shown) remember("bandits", { tab, ...state });
  };
  /** @type {Record<string, [string, import("../main.js").View]>} */
  const tabs = {
    game: [t("Play by hand"), gameView(keeper("game"))],
    policies: [t("Algorithms"), policiesView(keeper("policies"))],
  };
  const [bar, place] = [h("div.tabs"), h("div")];

  /** @param {State} state */
  function open({ tab, ...state }) {
    shown = Object.hasOwn(tabs, tab) ? tab : "game";
    const buttons = Object.entries(tabs).map(([name, [title]]) => {
      const about = { name, "aria-pressed": String(name === shown) };
      return button(title, () => open({ tab: name, ...states[name] }), about);
    });
    redraw(bar, buttons);
    fill(place, tabs[shown][1].element);
    tabs[shown][1].open(state);
  }
  return { element: h("div.bandits", bar, place), open };
}
