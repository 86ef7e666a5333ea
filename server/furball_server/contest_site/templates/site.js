/** The contest site's only script. Every page works without it, but then a sign-in link must be pasted. */

/** Takes the token out of the address, and asks whose it is, so that nobody is signed in as another unawares. */
async function offerSignIn() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  const form = document.querySelector("form#join");
  if (!token || !(form instanceof HTMLFormElement)) return;
  history.replaceState(null, "", location.pathname);
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const answer = await fetch("/api/me", { headers });
  const { name, error } = await answer.json();
  show("#problem", answer.ok ? "" : error);
  form.link.value = answer.ok ? token : "";
  form.link.parentElement.hidden = answer.ok;
  show("#join button", answer.ok ? `Sign in as ${name}` : "Sign in");
}

/** @param {string} selector @param {string} text */
function show(selector, text) {
  const element = document.querySelector(selector);
  if (!(element instanceof HTMLElement)) return;
  element.textContent = text;
  element.hidden = !text;
}

offerSignIn();
addEventListener("hashchange", offerSignIn);

// Or Back would show a sign-in button that still works, to the next user of a shared computer.
addEventListener("pagehide", () => document.querySelector("form#join")?.remove());
addEventListener("pageshow", (event) => event.persisted && location.reload());

// The server cuts off a file that is too large, and a browser would show that as a network error.
addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.dataset.maxBytes) return;
  const tooLarge = (target.files?.[0]?.size ?? 0) > Number(target.dataset.maxBytes);
  target.setCustomValidity(tooLarge ? (target.dataset.tooLarge ?? "") : "");
  target.reportValidity();
});

export {};
