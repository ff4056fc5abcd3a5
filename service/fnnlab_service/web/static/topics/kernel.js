/** Controls for the kernel check: a kernel built of parts, and a typed matrix. */

import { choice, field, numeric } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";

/** Each kind's label, how many parts it takes, and its settings. @type {Record<string, [string, number, ...string[]]>} */
const KINDS = {
  linear: ["x·x′", 0],
  polynomial: ["(γ x·x′ + c)^d", 0, "gamma", "coef0", "degree"],
  rbf: ["RBF", 0, "gamma"],
  sigmoid: ["tanh(γ x·x′ + c)", 0, "gamma", "coef0"],
  constant: [t("Constant"), 0, "factor"],
  sum: [t("Sum"), 2],
  product: [t("Product"), 2],
  difference: [t("Difference"), 2],
  scale: [t("Multiple"), 1, "factor"],
  power: [t("Power"), 1, "degree"],
  exp: ["exp(k)", 1],
  compose: ["k(f(x), f(x′))", 1, "function"],
};
const FUNCTIONS = { square: "x²", abs: "|x|", sin: "sin", tanh: "tanh", norm: "‖x‖" };
/** @type {Record<string, [string, any, import("../lib/controls.js").Control]>} */
const SETTINGS = {
  gamma: ["γ", 1, numeric({ signed: true })],
  coef0: ["c", 1, numeric({ signed: true })],
  degree: ["d", 2, numeric({ whole: true })],
  factor: [t("Number"), 1, numeric({ signed: true })],
  function: ["f", "square", choice(Object.entries(FUNCTIONS))],
};

/** @type {import("../lib/controls.js").Control} */
export function kernelBuilder(name, kernel, change) {
  const [, , ...settings] = KINDS[kernel.kind] ?? KINDS.linear;
  const parts = /** @type {any[]} */ (kernel.of ?? []);
  const become = (/** @type {string} */ kind) => {
    const known = parts.length ? parts : [kernel]; // so that a kernel can be wrapped in another
    change({
      kind,
      of: Array.from({ length: KINDS[kind][1] }, (_, at) => known[at] ?? { kind: "linear" }),
    });
  };
  const kinds = choice(Object.entries(KINDS).map(([kind, [label]]) => [kind, label]));
  return h(
    "div",
    { class: "part" },
    field("Kernel", kinds(name, kernel.kind, become)),
    h(
      "div",
      { class: "numbers" },
      settings.map((key) => {
        const [label, usual, control] = SETTINGS[key];
        return field(
          label,
          control(`${name} ${key}`, kernel[key] ?? usual, (value) =>
            change(Object.assign(kernel, { [key]: value })),
          ),
        );
      }),
    ),
    parts.map((part, at) =>
      kernelBuilder(`${name} ${at}`, part, (value) =>
        change({ ...kernel, of: Object.assign(parts, { [at]: value }) }),
      ),
    ),
  );
}

/** The server reads what was typed. @type {import("../lib/controls.js").Control} */
export function matrixBox(name, matrix, change) {
  const line = (/** @type {number[]} */ row) => row.map((each) => number(each, 12)).join("  ");
  const text = Array.isArray(matrix) ? matrix.map(line).join("\n") : matrix;
  const box = h("textarea", { name, rows: 6, spellcheck: "false" }, text);
  box.addEventListener("change", () => change(box.value));
  return box;
}
