/** Controls for the kernel check: a kernel built of parts, and a typed matrix. */

import { choice, controlOf, field, textBox } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { setup } from "../lib/setup.js";

const KINDS = setup.kernels;

/** @type {Control} */
export function kernelBuilder(name, kernel, change) {
  const parts = /** @type {any[]} */ (kernel.of ?? []);
  const become = (/** @type {string} */ kind) => {
    const known = parts.length ? parts : [kernel]; // so that a kernel can be wrapped in another
    const of = Array.from(
      { length: KINDS[kind].parts },
      (_, at) => known[at] ?? { kind: "linear" },
    );
    change({ kind, of });
  };
  const kinds = choice(Object.entries(KINDS).map(([kind, { label }]) => [kind, label]));
  const numbers = Object.entries(KINDS[kernel.kind]?.fields ?? {}).map(([key, about]) =>
    field(
      about.label,
      controlOf(about)(`${name} ${key}`, kernel[key] ?? about.default, (value) =>
        change(Object.assign(kernel, { [key]: value })),
      ),
    ),
  );
  return h(
    "div.part.wide",
    field("Kernel", kinds(name, kernel.kind, become)),
    h("div.numbers", numbers),
    parts.map((part, at) =>
      kernelBuilder(`${name} ${at}`, part, (value) =>
        change({ ...kernel, of: Object.assign(parts, { [at]: value }) }),
      ),
    ),
  );
}

/** The server reads what was typed. @type {Control} */
export function matrixBox(name, matrix, change) {
  const line = (/** @type {number[]} */ row) => row.map((each) => number(each, 12)).join("  ");
  const text = Array.isArray(matrix) ? matrix.map(line).join("\n") : matrix;
  return textBox(h("textarea", { name, rows: 6, spellcheck: "false" }, text), String, change);
}
