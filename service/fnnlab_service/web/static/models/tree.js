/** A decision tree, as the service has laid it out. Every node is a button. */

import { swatch } from "../draw/marks.js";
import { h, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

const [ACROSS, DOWN, MOST_COUNTS] = [4.9, 6.2, 4]; // the first two in em

/** @typedef {Schema["TreeNode"]} TreeNode */

/** @param {(node: TreeNode) => void} choose */
export function treeView(choose) {
  const element = h("div.tree", { role: "group", "aria-label": t("Decision tree"), hidden: true });

  /** @param {Schema["Explanation"]} explanation */
  function show({ tree, classes, values }) {
    element.hidden = !tree.length;
    if (!tree.length) return;
    const leaves = tree[tree.length - 1].place + 1;
    const levels = Math.max(...tree.map(({ depth }) => depth)) + 1;

    /** @param {TreeNode} node */
    function box(node) {
      const { counts, question, predicted, answer } = node;
      const rows =
        counts.length > MOST_COUNTS
          ? `Σ ${counts.reduce((sum, each) => sum + each)}`
          : counts.map((count, label) => count > 0 && h("span", swatch(label), count));
      const button = h(
        "button",
        { type: "button", name: `node ${node.node}`, onclick: () => choose(node) },
        h("b", question ? `${question}?` : classes[predicted], node.has_more && " …"),
        h("span.rows", rows),
      );
      button.setAttribute("aria-pressed", String(node.node === values.node));
      const place = h(
        "div.node",
        { class: question ? node.has_more && "closed" : "leaf" },
        h("small", answer),
        button,
      );
      place.style.gridArea = `${node.depth + 1} / 1`;
      place.style.left = `${(100 * node.place) / leaves}%`;
      place.style.width = `${100 / leaves}%`;
      return place;
    }

    const edges = tree.map(({ parent, place, depth, on_path }) => {
      const above = tree.find(({ node }) => node === parent);
      const d = above && `M${above.place + 0.5} ${depth - 0.3}V${depth - 0.04}H${place + 0.5}v0.5`;
      return d && svg("path", { d, class: on_path && "taken" });
    });
    const size = { viewBox: `0 0 ${leaves} ${levels}`, preserveAspectRatio: "none" };
    const canopy = h("div.canopy", svg("svg", { ...size, "aria-hidden": "true" }, edges));
    canopy.append(...tree.map(box));
    canopy.style.minWidth = `${ACROSS * leaves}em`;
    canopy.style.gridAutoRows = `${DOWN}em`;
    const [scrolled, hadFocus] = [element.scrollLeft, element.contains(document.activeElement)];
    element.replaceChildren(canopy);
    element.scrollLeft = scrolled;
    const chosen = /** @type {HTMLElement} */ (element.querySelector("[aria-pressed=true]"));
    const [own, all] = [chosen, element].map((each) => each.getBoundingClientRect());
    if (own.left < all.left || own.right > all.right)
      element.scrollLeft += (own.left + own.right - all.left - all.right) / 2;
    if (hadFocus) chosen.focus({ preventScroll: true });
  }
  return { element, show };
}
