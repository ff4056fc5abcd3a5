/** Algorithms on the same machines, many times over: the form, and what they have shown. */

import { json } from "../lib/api.js";
import {
  button,
  choice,
  field,
  notice,
  numeric,
  primary,
  settingsCard,
  textBox,
} from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { number, parseNumber, t } from "../lib/i18n.js";
import { setup } from "../lib/setup.js";
import { outcomeView } from "../topics/outcome.js";

const { request: USUAL, policies: KINDS, symbols, mostPolicies } = setup.bandits;
const COUNTS = { steps: t("Pulls"), repeats: t("Repeats"), seed: t("Seed") };

/** "0,2; 0,5", "0.2, 0.5" and "0.2,0.5" all have two. @type {Control} */
function chances(name, value, change) {
  const read = (/** @type {string} */ text) => {
    const parts = text.split(text.includes(".") ? /[\s;,]+/ : /,?[\s;]+/).filter(Boolean);
    return parts.map(parseNumber).some(Number.isNaN) ? undefined : parts.map(parseNumber);
  };
  const shown = [value].flat().map((each) => number(each, 9));
  const box = h("input", { name, value: shown.join("; "), autocomplete: "off" });
  return textBox(box, read, change, t("Enter chances, such as {a}; {b}.", { a: 0.2, b: 0.5 }));
}

/** In a lesson, only what `free` names can be changed. @param {(state: State) => void} keep */
export function policiesView(keep, inLesson = false) {
  /** @type {State} */
  let request = USUAL;
  /** @type {string[]} */
  let free = [];
  /** @type {ReturnType<typeof outcomeView> | undefined} */
  let outcome;
  const [panel, place, problem] = [settingsCard(), h("div.stack"), notice()];
  const isFree = (/** @type {string} */ name) => !inLesson || free.includes(name);

  /** A result never outlives its settings. @param {State} changes @param {string} [bandit] */
  function show(changes, bandit) {
    request = { ...request, ...changes };
    outcome?.close();
    outcome = bandit ? outcomeView(`/bandits/${encodeURIComponent(bandit)}`) : undefined;
    fill(place, outcome?.element);
    fill(problem.element);
    redraw(panel, ...form());
    keep({ ...request, bandit });
  }

  /** @param {State} policy @param {number} at @param {State[]} every */
  function row(policy, at, every) {
    const put = (/** @type {State[]} */ ...others) => {
      const [first, ...rivals] = [...every.slice(0, at), ...others, ...every.slice(at + 1)];
      show({ policy: first, rivals });
    };
    const kinds = choice(Object.entries(KINDS).map(([kind, { label }]) => [kind, label]));
    const settings = Object.entries(KINDS[policy.kind]?.usual ?? {}).map(([name, usual]) => {
      const set = (/** @type {number} */ value) => put({ ...policy, [name]: value });
      return field(symbols[name] ?? name, numeric()(`${name} ${at}`, policy[name] ?? usual, set));
    });
    const remove = button("×", () => put(), { name: `remove ${at}`, "aria-label": t("Remove") });
    return h(
      "fieldset.policy",
      { name: `policy ${at}`, disabled: !isFree("policy") },
      field(
        t("Policy"),
        kinds(`kind ${at}`, policy.kind, (kind) => put({ kind })),
      ),
      settings,
      isFree("policy") && every.length > 1 && remove,
    );
  }

  function form() {
    /** @param {string} name @param {string} label @param {Control} control */
    const setting = (name, label, control) => {
      const made = control(name, request[name], (value) => show({ [name]: value }));
      return field(label, Object.assign(made, { disabled: !isFree(name) }));
    };
    const every = [request.policy, ...request.rivals];
    const add = () => show({ rivals: [...request.rivals, every.at(-1)] });
    const counts = Object.entries(COUNTS).map((each) => setting(...each, numeric({ whole: true })));
    return [
      setting("arms", t("Chances of the machines"), chances),
      h("div.policies", every.map(row)),
      h("div.fields", counts),
      h(
        "div.buttons",
        primary(t("Start"), problem.tap(start), { name: "start" }),
        isFree("policy") && every.length < mostPolicies && button(t("Add a policy"), add),
      ),
      problem.element,
    ];
  }

  async function start() {
    if (![...panel.querySelectorAll("input")].every((box) => box.reportValidity())) return;
    const body = request;
    const { id } = await json("/bandits", { body });
    if (body !== request) return;
    show({}, id);
    if (place.getBoundingClientRect().top > innerHeight / 2) place.scrollIntoView();
  }

  /** @param {State} state */
  function open({ bandit, free: named = [], ...given }) {
    const own = Object.entries(given).filter(([name, value]) => name in USUAL && value !== null);
    [request, free] = [USUAL, named];
    const rivals = [given.rivals ?? (given.policy ? [] : USUAL.rivals)].flat();
    show({ ...Object.fromEntries(own), rivals }, bandit);
  }
  return { element: h(inLesson ? "div.stack" : "div.lab.explorer", panel, place), open };
}
