/** Signing in with the access token that a link carries, as the host link does. */
/** @import { RouteLifetime } from "./route-lifetime.js" */
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { messageScreen } from "./message-screens.js";
import { profile } from "./storage.js";

/**
 * Signs in with a link's token. Anyone can send such a link, so it asks before it replaces another token, or
 * hides a guest's matches.
 * @param {RouteLifetime} visit
 * @param {string} token
 */
export async function signInByLink(visit, token) {
  if (visit.client.welcome.verified && token === profile().token) return;
  try {
    const name = await visit.connection.nameOf(token);
    if ((await hasSomethingToLose(visit)) && !(await confirmChange(visit, name))) return;
    await visit.connection.identify({ token });
    toast(`You are signed in as ${name}.`);
  } catch (error) {
    if (!isRefusal(error, "wrong-token", "bad-message")) throw error;
    toast("The access token in this link does not work: it was revoked, or the link was cut short.");
  }
}

/** @param {RouteLifetime} visit */
async function hasSomethingToLose({ client }) {
  return client.welcome.verified;
}

/**
 * Asks whether to become another player.
 * @param {RouteLifetime} visit
 * @param {string} name
 * @returns {Promise<boolean>}
 */
function confirmChange(visit, name) {
  const { name: present, verified } = visit.client.welcome;
  const loss = verified
    ? "The link’s access token would replace yours in this browser, and yours cannot be shown again."
    : "Your matches as a guest would be hidden until you sign out.";
  return new Promise((resolve) => {
    const stay = h(
      "button",
      { class: "primary", onclick: () => resolve(false) },
      "Stay as ",
      h("bdi", present),
    );
    const change = h("button", { onclick: () => resolve(true) }, "Sign in as ", h("bdi", name));
    const warning = h(
      "p",
      loss,
      " Whoever else has the link could see and fly the matches that you play with it.",
    );
    visit.show(messageScreen("Sign in as someone else?", warning, h("div", { class: "row" }, stay, change)));
  });
}
