/**
 * Where the token and the views' state are kept. A visit from an LMS ends with its tab, so that the
 * next pupil at a shared iPad is not signed in, and two courses can be open at once.
 */

export const isVisit = () => self !== top || sessionStorage.getItem("visit") !== null;

export const storage = () => (isVisit() ? sessionStorage : localStorage);

/** @param {boolean} visit */
export function startAfresh(visit) {
  sessionStorage.clear();
  if (visit) sessionStorage.setItem("visit", "");
  else storage().clear();
}

/** In another site's frame, some browsers refuse even this. */
export function canStore() {
  try {
    return Boolean(storage());
  } catch {
    return false;
  }
}
