/** The frame around the views: signing in, the menu, and which view the address asks for. */

import { handView } from "./hand/view.js";
import { accountButton, endedView, joinView, seatReminder, signInFromLink } from "./join.js";
import { labView } from "./lab/view.js";
import { lessonsView } from "./lessons/view.js";
import { connection, json, Problem, session } from "./lib/api.js";
import { button, dialog, quiet } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { language, switchLanguage, t } from "./lib/i18n.js";
import { current, lastAddress } from "./lib/route.js";
import { isVisit, storage } from "./lib/storage.js";
import { softmaxView } from "./softmax/view.js";
import { stepsView } from "./steps/view.js";
import { topicsView } from "./topics/view.js";

/** @typedef {{element: HTMLElement, open: (state: State) => unknown}} View */

/** @type {Schema["Caller"]} */
let me;
const isSeat = () => me.role === "seat";

/** What a pupil's first screen does not need is loaded when it is opened. */
const classesView = async () => (await import("./classes/view.js")).classesView(me);
const collectionsView = async () => (await import("./pictures/collections.js")).collectionsView();
const editorView = async () => (await import("./editor/view.js")).editorView();
const banditsView = async () => (await import("./bandits/view.js")).banditsView();

/**
 * The menu has room for three. A view with a line `about` it is listed under More.
 * @type {Record<string, {title: string, about?: string, make: () => View | Promise<View>, listed?: () => boolean, view?: View | Promise<View>}>}
 */
const VIEWS = {
  lessons: { title: t("Lessons"), make: () => lessonsView(me), listed: isSeat },
  classes: { title: t("My classes"), make: classesView, listed: () => !isSeat() },
  editor: { title: t("My lessons"), make: editorView, listed: () => !isSeat() },
  lab: { title: t("Lab"), make: labView },
  collections: {
    title: t("Drawing"),
    about: t("Add your handwriting to your class's collection"),
    make: collectionsView,
    listed: isSeat,
  },
  softmax: {
    title: "Softmax",
    about: t("From logits to probabilities, losses and gradients"),
    make: softmaxView,
  },
  hand: {
    title: t("By hand"),
    about: t("Drag each unit's line, and fence off a region"),
    make: handView,
  },
  steps: {
    title: t("Step through"),
    about: t("Follow one row forward and backward through a network"),
    make: stepsView,
  },
  topics: {
    title: t("Topics"),
    about: t("Cross-validation, bias and variance, PCA and other examples"),
    make: () => topicsView(),
  },
  bandits: {
    title: t("Bandits"),
    about: t("Explore or exploit, by hand and with algorithms"),
    make: banditsView,
  },
};

/** @param {string} name */
function link(name) {
  const { title, about } = VIEWS[name];
  // A view's address changes after its link was made. From within a class or a draft, it is the list.
  const onclick = (/** @type {any} */ { currentTarget: self }) => {
    const leadsUp = name === current().view && ["classes", "editor"].includes(name);
    self.href = leadsUp ? `#/${name}` : lastAddress(name);
    self.closest("dialog")?.close();
  };
  const here = name === current().view && "page";
  return h(
    "a",
    { name, href: lastAddress(name), "aria-current": here, onclick },
    title,
    about && h("span.hint", about),
  );
}

function drawMenu() {
  const listed = Object.keys(VIEWS).filter((name) => VIEWS[name].listed?.() ?? true);
  const further = listed.filter((name) => VIEWS[name].about);
  const open = () => dialog(t("More views"), h("div.views", further.map(link)));
  const here = further.includes(current().view) && VIEWS[current().view].title;
  const more = {
    name: "more",
    "aria-haspopup": "dialog",
    "aria-current": here && "true",
  };
  fill(
    menu,
    listed.filter((name) => !further.includes(name)).map(link),
    button(here || t("More"), open, more),
  );
}

const menu = h("nav", { "aria-label": t("Views") });
const [account, reminder] = [h("div"), h("div")];
const offline = h("p.offline", { role: "status" });
const main = h("main");
const other = language === "de" ? { lang: "en", name: "English" } : { lang: "de", name: "Deutsch" };
const brand = h("span.brand", h("img", { src: "static/icon.svg", alt: "" }), "fnnlab");
const languages = quiet(other.name, switchLanguage, { lang: other.lang });
document.body.append(h("header.top", brand, menu, languages, account, offline), reminder, main);

connection.addEventListener("offline", () => fill(offline, t("No connection. Trying again…")));
connection.addEventListener("online", () => fill(offline));
connection.addEventListener("paused", () =>
  fill(offline, t("Your teacher has paused training. Runs wait until it goes on.")),
);

async function route() {
  const { view: name, state } = current();
  if (!Object.hasOwn(VIEWS, name)) {
    location.replace(lastAddress(storage().getItem("last view") ?? (isSeat() ? "lab" : "classes")));
    return;
  }
  const entry = VIEWS[name];
  entry.view ??= entry.make();
  const view = await entry.view;
  if (current().view !== name) return;
  storage().setItem("last view", name);
  document.title = `${entry.title} · fnnlab`;
  drawMenu();
  fill(main, h("h1.unseen", entry.title), view.element);
  view.open(state);
}

/** @returns {Promise<string>} Why the visitor is not signed in, or "" if nothing went wrong. */
async function start() {
  try {
    await signInFromLink();
    if (!session.token) return "";
    me = session.caller = await json("/me");
    if (isSeat() && !storage().getItem("last view")) {
      const { total } = await json(`/classes/${me.class_id}/assignments?limit=1`);
      storage().setItem("last view", total ? "lessons" : "lab");
    }
    fill(account, accountButton(me));
    fill(reminder, seatReminder(me));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return error.message;
  }
  connection.addEventListener("refused", () => location.reload());
  if (!isVisit())
    addEventListener("storage", (event) => (event.key ?? "token") === "token" && location.reload());
  return "";
}

const trouble = await start();
const signedIn = account.hasChildNodes();
addEventListener("hashchange", () => {
  if (/^#(token|ticket|visit)=/.test(location.hash)) location.reload();
  else if (signedIn) route();
});
if (signedIn) route();
else fill(main, (isVisit() ? endedView : joinView)(trouble));
