/**
 * Where the token and the views' state are kept. A visit from an LMS ends with its tab, so that the
 * next pupil at a shared iPad is not signed in, and two courses can be open at once.
 */

/** In another site's frame, some browsers refuse all storage. @type {Map<string, string>} */
const memory = new Map(history.state?.memory);
history.replaceState(null, ""); // the history holds it only while `reload` is under way

/** @returns {Pick<Storage, "getItem" | "setItem" | "clear">} */
function ofThisTab() {
  try {
    return sessionStorage;
  } catch {
    return {
      getItem: (name) => memory.get(name) ?? null,
      setItem: (name, value) => memory.set(name, value),
      clear: () => memory.clear(),
    };
  }
}

export const isVisit = () => self !== top || ofThisTab().getItem("visit") !== null;

export const storage = () => (isVisit() ? ofThisTab() : localStorage);

/** @param {boolean} visit */
export function startAfresh(visit) {
  ofThisTab().clear();
  if (visit) ofThisTab().setItem("visit", "");
  else storage().clear();
}

/** Changing the address meanwhile would lose what is carried over. */
export const isReloading = () => history.state !== null;

export function reload(address = location.href) {
  history.replaceState({ memory: [...memory] }, "", address);
  location.reload();
}
