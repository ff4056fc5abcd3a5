/** Building elements. Strings always become text nodes, so no data can turn into markup. */

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, any>} Attributes `onclick` and the like are listeners. */

/** Listeners are looked up when they are due, so `redraw` can swap them. @type {WeakMap<Element, Attributes | undefined>} */
const given = new WeakMap();

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** @param {Child[]} children */
function nodes(children) {
  return children
    .flat(2)
    .filter((child) => child != null && child !== false)
    .map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * Elements by tag and classes, as in `h("p.hint", "text")`. Attributes, if any, come before the children.
 * @template Tags @param {string} space
 * @returns {<T extends string>(selector: T, ...content: (Child | Attributes)[]) => Tags[(T extends `${infer Tag}.${string}` ? Tag : T) & keyof Tags]}
 */
const builder = (space) =>
  /** @returns {any} */
  function build(selector, /** @type {any[]} */ ...content) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(`http://www.w3.org/${space}`, tag);
    const attributes = content[0]?.constructor === Object ? content.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) listen(element, name, value);
      else if (value === true) element.setAttribute(name, "");
      else if (value != null && value !== false) element.setAttribute(name, value);
    }
    if (classes.length) element.setAttribute("class", [...classes, ...element.classList].join(" "));
    element.append(...nodes(content));
    return element;
  };

/** @type {ReturnType<typeof builder<HTMLElementTagNameMap>>} */
export const h = builder("1999/xhtml");
/** @type {ReturnType<typeof builder<SVGElementTagNameMap>>} */
export const svg = builder("2000/svg");
/** @type {ReturnType<typeof builder<Record<string, Element>>>} */
export const mathml = builder("1998/Math/MathML");

/** @template {Element} E @param {E} element @param {string} name Such as "onclick". @param {(event: any) => unknown} listener */
export function listen(element, name, listener) {
  given.set(element, { ...given.get(element), [name]: listener });
  element.addEventListener(name.slice(2), (event) => given.get(element)?.[name]?.(event));
  return element;
}

/**
 * Replace an element's content. If the focus was on something with a name, it goes to its successor.
 * @param {Element} element @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const name = focused?.getAttribute("name");
  element.replaceChildren(...nodes(children));
  const successor = name && element.querySelector(`[name="${CSS.escape(name)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** A node can stand for another of the same role. A canvas cannot, as its pixels are its own. @param {any} node */
function role(node) {
  const name = (node.control ?? node).name;
  return node.nodeName === "CANVAS" ? node : `${node.nodeName} ${name} ${node.classList?.[0]}`;
}

/**
 * Like `fill`, but what is there already is updated in place. So no control is taken from under
 * a finger, and focus, open folds and half-typed text stay. Listeners must use `event.target`.
 * @param {Element} parent @param {Child[]} children
 */
export function redraw(parent, ...children) {
  const spare = new Map([...parent.childNodes].map((node) => [node, role(node)]));
  const wanted = nodes(children).map((child) => {
    const node = typeof child === "string" ? new Text(child) : child;
    const sought = role(node);
    const [old] = [...spare].find(([, has]) => has === sought) ?? [];
    if (!old) return node;
    spare.delete(old);
    if (old !== node) update(old, node);
    return old;
  });
  for (const node of spare.keys()) node.remove();
  wanted.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}

/** @param {any} old @param {any} fresh */
function update(old, fresh) {
  if (old instanceof Text)
    return old.data === fresh.data || Object.assign(old, { data: fresh.data });
  const { value, checked, selectedIndex } = fresh;
  const isBox = old.type === "text" || old.type === "textarea";
  const isTyping = old.value !== old.defaultValue && old.matches(":focus");
  const stays = isBox && (isTyping || old.defaultValue === fresh.defaultValue);
  given.set(old, given.get(fresh));
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const text = fresh.getAttribute(name);
    if (name === "open" || text === old.getAttribute(name)) continue;
    if (text === null) old.removeAttribute(name);
    else old.setAttribute(name, text);
  }
  redraw(old, [...fresh.childNodes]);
  if (old.matches("select")) Object.assign(old, { selectedIndex });
  else if (old.matches("input, textarea") && !stays) {
    Object.assign(old, old.value === value ? { checked } : { value, checked });
    old.setCustomValidity("");
  }
}

/** @param {Child[]} headers @param {Child[][]} rows The first cell of each is its heading. @param {string} label */
export function table(headers, rows, label) {
  const head = headers.map((cell) => (cell === "" ? h("td") : h("th", { scope: "col" }, cell)));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => h("td", cell));
    return h("tr", h("th", { scope: "row" }, first), cells);
  });
  const grid = h("table", h("thead", h("tr", head)), h("tbody", body));
  return h("div.scrolls", { tabindex: 0, role: "group", "aria-label": label }, grid);
}

/** @param {string} selector @param {Child[]} items */
export const list = (selector, items) =>
  h(/** @type {"ul"} */ (selector), ...items.map((item) => h("li", item)));

/** @param {Child} caption @param {Child[]} content */
export const figure = (caption, ...content) => h("figure", h("figcaption", caption), ...content);

/** An SVG of this size in its own units. Without a label it is decoration. @param {string} selector @param {number[]} size @param {string} label @param {Child[]} content */
export function drawing(selector, size, label, ...content) {
  const about = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  const element = svg(selector, { viewBox: `0 0 ${size.join(" ")}`, ...about }, ...content);
  return /** @type {SVGSVGElement} */ (element);
}

/** A pointer's position in an SVG's own coordinates. @param {SVGSVGElement} element @param {MouseEvent} event */
export function pointIn(element, event) {
  const screen = element.getScreenCTM() ?? new DOMMatrix();
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(screen.inverse());
}
