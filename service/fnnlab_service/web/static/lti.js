/** The browser's part in an LTI login, launch or registration. It needs no cookie. */

/** @type {{step: "login" | "launch" | "close", state: string, binding: string, onward: string}} */
const { step, state, binding, onward } = JSON.parse(
  document.getElementById("step")?.textContent ?? "{}",
);
const name = `lti:${state}`;

function proceed() {
  if (step === "close")
    return (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  if (step === "login") {
    sessionStorage.setItem(name, binding);
    return location.replace(onward);
  }
  const kept = sessionStorage.getItem(name);
  if (!kept) throw new Error("The login was begun elsewhere.");
  sessionStorage.removeItem(name);
  location.replace(onward.replace("{binding}", kept));
}

try {
  proceed();
} catch {
  document.getElementById("stuck")?.removeAttribute("hidden");
}

export {};
