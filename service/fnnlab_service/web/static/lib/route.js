/** The address holds the whole experiment: #/view?name=value, each value as JSON or plain text. */

import { isReloading, storage } from "./storage.js";

/** @param {string} text */
function decode(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {string} view @param {State} state */
export function address(view, state) {
  const pairs = Object.entries(state)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [
      name,
      decode(value) === value && typeof value === "string" ? value : JSON.stringify(value),
    ]);
  const query = new URLSearchParams(pairs).toString();
  return `#/${view}${query && "?"}${query}`;
}

export function current(hash = location.hash) {
  const [view, query] = hash.replace(/^#\/?/, "").split("?");
  const pairs = [...new URLSearchParams(query)].map(([name, text]) => [name, decode(text)]);
  return { view, state: /** @type {State} */ (Object.fromEntries(pairs)) };
}

let pending = 0;

/**
 * Keep a view's state for a reload, without adding to the browser's history.
 * @param {string} view @param {State} state
 */
export function remember(view, state) {
  const hash = address(view, state);
  storage().setItem(`view:${view}`, hash);
  if (current().view !== view) return;
  // Safari allows only about three such changes a second.
  clearTimeout(pending);
  const before = location.hash; // a link followed meanwhile must not be undone
  pending = setTimeout(
    () => location.hash === before && !isReloading() && history.replaceState(null, "", hash),
    350,
  );
}

/** Where a view was when it was left. @param {string} view */
export const lastAddress = (view) => storage().getItem(`view:${view}`) ?? `#/${view}`;

/** {"training.l2": 1} → {training: {l2: 1}} @param {State} flat */
export function nest(flat) {
  /** @type {State} */
  const nested = {};
  for (const [path, value] of Object.entries(flat)) {
    const [section, key] = path.split(".");
    if (section !== "__proto__")
      nested[section] = key ? { ...nested[section], [key]: value } : value;
  }
  return nested;
}

/** The other way round. @param {State} nested @returns {State} */
export function flatten(nested) {
  const entries = Object.entries(nested).flatMap(([name, value]) =>
    value?.constructor === Object
      ? Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner])
      : [[name, value]],
  );
  return Object.fromEntries(entries);
}
