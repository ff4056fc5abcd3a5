/** Talking to the API, through lost connections and server restarts. */

import { language, t } from "./i18n.js";
import { startAfresh, storage } from "./storage.js";

export class Problem extends Error {
  /** @param {Schema["Problem"]} problem */
  constructor(problem) {
    super(problem.detail);
    this.status = problem.status;
    this.field = problem.field;
  }
}

/** Sends "offline", "online", "paused" and "refused". */
export const connection = new EventTarget();
const announce = (/** @type {string} */ name) => connection.dispatchEvent(new Event(name));

export const session = {
  /** @type {Schema["Caller"] | undefined} */
  caller: undefined,
  get token() {
    return storage().getItem("token");
  },
  /** @param {string} token */
  begin(token, visit = false) {
    startAfresh(visit);
    storage().setItem("token", token);
  },
};

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Polling rests while its view is not on screen. @param {Element} element @param {() => boolean} closed @returns {Promise<boolean>} Whether to go on. */
export async function onScreen(element, closed) {
  while (!element.isConnected && !closed()) await pause(100);
  return !closed();
}

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {unknown} [body] JSON, or a form
 * @property {string} [bearer] in place of the session's token
 * @property {boolean} [once] it must not be sent again if the reply is lost
 */

/** @param {string} path @param {Options} options */
export async function send(path, { body, method = body ? "POST" : "GET", bearer, once } = {}) {
  const form = body instanceof FormData;
  const headers = {
    // A header cannot hold every letter that can be typed.
    Authorization: `Bearer ${(bearer ?? session.token ?? "").replace(/[^ -~]/g, "?")}`,
    "Accept-Language": language,
    "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"),
  };
  for (let delay = 300; ; delay = Math.min(2 * delay, 3000)) {
    const reply = await complete(`api/v1${path}`, {
      method,
      headers,
      body: form ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(form ? 600_000 : 40_000), // a tablet's sleep can leave it hanging
    });
    if (reply && ![502, 503, 504].includes(reply.status)) {
      announce(reply.headers.has("X-Class-Paused") ? "paused" : "online");
      if (reply.status === 401 && !bearer) announce("refused");
      if (reply.ok) return reply;
      throw new Problem(await reply.json().catch(() => unanswered(reply.status)));
    }
    if (once) throw new Problem(unanswered(503));
    announce("offline");
    await pause(delay * (1 + Math.random() / 2));
  }
}

/** The reply with its whole body, or null if the connection failed. @param {string} url @param {RequestInit} init */
async function complete(url, init) {
  try {
    const reply = await fetch(url, init);
    return reply.status === 204 ? reply : new Response(await reply.arrayBuffer(), reply);
  } catch {
    return null;
  }
}

/** @param {number} status @returns {any} */
const unanswered = (status) => ({
  status,
  detail:
    status === 413 ? t("This file is too large.") : t("The server did not answer. Try again."),
});

/** 202 means that a worker is replaying the run. @param {string} path @param {Options} options */
async function ready(path, options) {
  for (;;) {
    const reply = await send(path, options);
    if (reply.status !== 202 || reply.headers.has("Location")) return reply;
    await pause(500);
  }
}

/** @param {string} path @param {Options} options @returns {Promise<any>} */
export const json = async (path, options = {}) => (await ready(path, options)).json();

/** Every item of a list, however many pages it has. @param {string} path @returns {Promise<any[]>} */
export async function every(path, cursor = "") {
  const { items, next } = await json(`${path}?limit=1000${cursor}`);
  return next ? [...items, ...(await every(path, `&cursor=${next}`))] : items;
}

/** Deleted runs, and somebody else's, are left out. @param {string[]} ids @returns {Promise<Schema["RunState"][]>} */
export async function findRuns(ids) {
  const found = await Promise.allSettled(
    ids.slice(0, 2).map((id) => json(`/runs/${encodeURIComponent(id)}`)),
  );
  return found.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
}

/** @param {string} path */
export const bytes = async (path) => new Uint8Array(await (await ready(path, {})).arrayBuffer());

/** @param {string} name @param {Blob} content */
export function save(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} path */
export const download = async (path, name = path.replace(/^[^?]*\/|\?.*/g, "")) =>
  save(name, await (await ready(path, {})).blob());

/**
 * One call at a time. Calls made meanwhile are merged into one more, so a drag cannot flood the server.
 * @param {() => Promise<void>} action
 */
export function oneAtATime(action) {
  /** @type {Promise<void> | null} */
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await action();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
}

/** The query that makes a CSV open properly in this language's spreadsheets. */
export const DIALECT = `dialect=${language === "de" ? "german" : "standard"}`;

/**
 * Show `path` again whenever it changes, for as long as `element` is on the page.
 * @param {Element} element @param {string} path @param {(reply: any) => unknown} show
 */
export async function watch(element, path, show) {
  let shown = "";
  do {
    const text = await (await send(path)).text();
    if (text !== shown) await show(JSON.parse(text));
    shown = text;
    await pause(1500);
  } while (element.isConnected);
}
