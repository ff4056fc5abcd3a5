/** Signing in with a class's code, a slip or a link, and signing out again. */

import { json, save, send, session } from "./lib/api.js";
import { button, dialog, field, notice, primary, quiet } from "./lib/controls.js";
import { h } from "./lib/dom.js";
import { t } from "./lib/i18n.js";
import { isVisit, startAfresh, storage } from "./lib/storage.js";

const RETURNING = t(
  "Enter your personal code above, or scan your slip again: your work is still there. The class's code would give you a new, empty seat. If you have lost both, your teacher can give you a new slip for your seat.",
);

/** A join code has ten letters and digits. Anything else is a slip's token or a key. @param {string} typed */
async function signIn(typed) {
  const isJoinCode = /^[a-z0-9]{10}$/i.test(typed.replace(/[-\s]/g, ""));
  if (isJoinCode) {
    session.begin((await json("/join", { method: "POST", bearer: typed })).token);
    storage().setItem("new seat", "1");
  } else {
    await json("/me", { bearer: typed });
    session.begin(typed);
  }
}

/** @param {string} ticket @returns {Promise<string>} */
const redeem = async (ticket) =>
  (await json("/session", { method: "POST", bearer: ticket, once: true })).token;

export async function signInFromLink() {
  const [, kind, secret] = location.hash.match(/^#(token|ticket|visit)=(.+)/) ?? [];
  if (!kind) return;
  const here = location.pathname + location.search;
  history.replaceState(null, "", here); // so that no copied address holds it
  if (kind === "visit") {
    const [, ticket, view] = secret.match(/([^/]*)(.*)/) ?? [];
    startAfresh(true); // if this fails, the tab must not go on as somebody else
    session.begin(await redeem(ticket), true);
    history.replaceState(null, "", `${here}#${view}`);
  } else if (kind === "token") await signIn(secret);
  else {
    // Opening a used link again must not sign anybody out.
    try {
      session.begin(await redeem(secret));
    } catch (error) {
      if (!session.token) throw error;
    }
  }
}

/** @param {string} trouble */
export function joinView(trouble) {
  const problem = notice();
  problem.element.append(trouble);
  const input = h("input", {
    required: true,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
    placeholder: "XXXXX-XXXXX",
  });
  const submit = h("button.primary", t("Join"));
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    submit.disabled = true; // a second tap would take a second seat
    if (await problem.guard(() => signIn(input.value.trim()))) location.reload();
    else submit.disabled = false;
  };
  return h(
    "form.card.join",
    { onsubmit },
    h("h1", t("Train your own neural network")),
    h("p", t("Enter your class's code, or the code on your slip. Nobody asks for your name.")),
    field(t("Code"), input),
    problem.element,
    submit,
    h("h2", t("Been here before?")),
    h("p", RETURNING),
  );
}

/** A visit from an LMS is over. @param {string} trouble */
export const endedView = (trouble) =>
  h(
    "section.card.join",
    h("h1", t("Open fnnlab again from your course.")),
    h("p.problem", trouble),
    self === top &&
      button(t("Enter a code instead"), () => {
        sessionStorage.clear();
        location.reload();
      }),
  );

/** Browsers forget, Safari after a week. @param {Schema["Caller"]} caller */
function wayBack({ name }) {
  const advice = t(
    "This personal code takes you back to your seat, on any device and after the holidays. Write it down, and keep it to yourself.",
  );
  const link = `${location.origin}${location.pathname}#token=${session.token}`;
  const text = [name, advice, session.token, link].join("\n\n");
  return [
    h("p", advice, " ", h("code", session.token)),
    button(t("Save as a file"), () =>
      save("fnnlab.txt", new Blob(["\ufeff", text], { type: "text/plain" })),
    ),
  ];
}

/** Whoever joined with the class's code has no slip. @param {Schema["Caller"]} caller */
export function seatReminder(caller) {
  const done = () => {
    storage().setItem("new seat", "");
    element.remove();
  };
  const element = h("aside.bar.reminder", wayBack(caller), button(t("I have noted it"), done));
  return storage().getItem("new seat") ? element : null;
}

/** @param {Schema["Caller"]} caller */
export function accountButton(caller) {
  const signOut = async () => {
    const bearer = session.token ?? "";
    startAfresh(isVisit());
    await send("/session", { method: "DELETE", bearer, once: true }).catch(() => null);
    location.replace(location.pathname);
  };
  const code = h("details", h("summary", t("Show my personal code")), wayBack(caller));
  const advice = h(
    "p",
    t("To come back to your work after signing out, you need your personal code. Write it down."),
  );
  const open = () =>
    dialog(
      caller.name,
      caller.role === "seat" && !isVisit() && [advice, code],
      primary(t("Sign out"), signOut),
    );
  return quiet(caller.name, open, { "aria-haspopup": "dialog" });
}
