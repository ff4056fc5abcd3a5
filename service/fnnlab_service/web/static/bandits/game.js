/** Slot machines to play by hand. The service alone knows their chances until the last pull. */

import { findingsCard } from "../draw/findings.js";
import { json, Problem } from "../lib/api.js";
import { button, field, notice, numeric, stepper } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { percent, t } from "../lib/i18n.js";
import { setup } from "../lib/setup.js";

const { armNames, game: USUAL, gameArms } = setup.bandits;

/** A lesson's game has a `name`, and is the only one. @param {(state: State) => void} keep */
export function gameView(keep) {
  /** @type {State} */
  let asked = USUAL;
  /** A new one is made at its first pull. @type {Schema["GameState"] | null} */
  let game = null;
  /** Taps take their turns, however quickly they come. @type {Promise<unknown>} */
  let taps = Promise.resolve();
  const [hall, outcome, problem] = [h("section.card.stack"), h("div"), notice()];

  /** @param {Schema["GameState"] | null} next */
  async function show(next) {
    const isNews = next?.id !== game?.id || next?.over !== game?.over;
    game = next;
    if (next) asked = { ...asked, arms: next.arms, steps: next.steps };
    redraw(
      hall,
      heading(),
      h("div.machines", Array.from({ length: asked.arms }, machine)),
      ...form(),
    );
    keep({ arms: asked.arms, steps: asked.steps, game: next?.id });
    if (isNews) fill(outcome);
    if (!isNews || !next?.over) return;
    const card = json(`/games/${next.id}/findings?wait=3`).then(findingsCard);
    problem.guard(() => card.then((made) => next.id === game?.id && fill(outcome, made)));
  }

  /** @param {() => Promise<Schema["GameState"] | null>} action */
  const inTurn = (action) => {
    taps = taps.then(() => problem.guard(async () => show(await action())));
  };

  /** @param {number} arm */
  async function pull(arm) {
    game ??= /** @type {Schema["GameState"]} */ (await json("/games", { body: asked }));
    const [path, step] = [`/games/${game.id}`, game.choices.length];
    if (game.over) return game;
    return json(`${path}/pulls`, { body: { arm, step } }).catch((error) => {
      if (error instanceof Problem && error.status === 409) return json(path); // another window
      throw error;
    });
  }

  function heading() {
    const { choices = [], rewards = [] } = game ?? {};
    const [left, wins] = [asked.steps - choices.length, rewards.filter(Boolean).length];
    const last = { arm: armNames[choices.at(-1) ?? 0] };
    const news = rewards.at(-1) ? t("{arm} has paid.", last) : t("{arm} has not paid.", last);
    const title = left
      ? t("Pulls left: {left} · Wins: {wins}", { left, wins })
      : t("The game is over · Wins: {wins}", { wins });
    const text = choices.length ? news : t("Tap a machine. Each has its own secret chance to pay.");
    return h("div", { role: "status" }, h("h2", title), h("p", text));
  }

  /** @param {unknown} _ @param {number} arm */
  function machine(_, arm) {
    const [pulls, wins] = [game?.pulls[arm] ?? 0, game?.wins[arm] ?? 0];
    const reward = game?.choices.at(-1) === arm ? game.rewards.at(-1) : undefined;
    // Two names for one animation, so that it starts again at every pull.
    const spin = reward === undefined ? "" : `${reward ? "won" : "lost"} spin-${pulls % 2}`;
    const sign = game?.chances ? percent(game.chances[arm]) : ("✗★"[reward ?? 2] ?? "?");
    const estimate = game?.estimates[arm] ?? null;
    return h(
      "button.machine",
      { name: `arm ${arm}`, disabled: game?.over, onclick: () => inTurn(() => pull(arm)) },
      h("b", armNames[arm]),
      h(
        "span",
        { class: `reel ${game?.over ? "open" : spin}`, "aria-hidden": !game?.over && "true" },
        sign,
      ),
      h("span", `${wins}/${pulls}`),
      h("span.hint", estimate === null ? "–" : percent(estimate)),
    );
  }

  function form() {
    if (asked.name) return [];
    const begin = (changes = {}) =>
      inTurn(async () => {
        asked = { ...asked, ...changes };
        return null;
      });
    const pulls = numeric({ whole: true })("steps", asked.steps, (steps) => begin({ steps }));
    const size = [
      stepper("arms", t("Machines"), asked.arms, gameArms, (arms) => begin({ arms })),
      field(t("Pulls"), pulls),
    ];
    return [
      game
        ? h(
            "div.buttons",
            button(t("New game"), () => begin()),
          )
        : h("div.fields", size),
    ];
  }

  /** @param {State} state */
  function open({ game: id, name, arms, steps }) {
    const isSound = Number.isInteger(arms) && arms >= gameArms[0] && arms <= gameArms[1];
    inTurn(async () => {
      asked = { arms: isSound ? arms : USUAL.arms, steps: steps ?? USUAL.steps, name };
      if (name) return json("/games", { body: asked });
      return id ? json(`/games/${encodeURIComponent(id)}`).catch(() => null) : null;
    });
  }
  return { element: h("div.stack", hall, problem.element, outcome), open };
}
