/** The browser's part in an LTI login, launch or registration. It needs no cookie. */

/** @type {{step: "login" | "launch" | "confirm" | "send" | "close", state: string, binding: string, onward: string, relaunch?: object}} */
const { step, state, binding, onward, relaunch } = JSON.parse(
  document.getElementById("step")?.textContent ?? "{}",
);
const label = `lti:${state}:`;

// A frame that is refused storage still keeps its name. Only a registered platform can frame us and
// so set that name, whereas any site can name a window that it opens.
function keep() {
  try {
    sessionStorage.setItem(label, binding);
  } catch {
    if (self !== top) window.name += label + binding;
  }
}

function take() {
  try {
    const kept = sessionStorage.getItem(label);
    sessionStorage.removeItem(label);
    return kept;
  } catch {
    const [own, kept] = window.name.split(label);
    window.name = own;
    return self === top ? null : kept;
  }
}

if (relaunch)
  document.querySelector("#stuck a")?.addEventListener("click", (event) => {
    event.preventDefault();
    parent.postMessage({ subject: "requestFullWindowLaunch", data: relaunch }, "*");
  });

if (step === "close") {
  (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
} else if (step === "send") {
  document.forms[0].submit();
} else if (step === "login") {
  keep();
  location.replace(onward);
} else {
  const kept = take();
  if (!kept) document.getElementById("stuck")?.removeAttribute("hidden");
  else if (step === "launch") location.replace(onward.replace("{binding}", kept));
  else {
    document.forms[0].binding.value = kept;
    document.forms[0].submit();
  }
}

export {};
