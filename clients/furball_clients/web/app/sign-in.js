/** Signing in by a link: the host link, or the private link from another of the player's devices. */
/** @import { Credentials } from "./page-connection.js" */
/** @import { RouteLifetime } from "./route-lifetime.js" */
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { messageScreen } from "./message-screens.js";
import { currentRoute } from "./routes.js";
import { guestKey, profile } from "./storage.js";

const WARNING =
  "Whoever else has this link can see and fly every match that you play after signing in. Go on only if it is your own.";

/**
 * Signs in with a link's access token or guest's key. Anyone can send such a link, so it asks first, unless
 * it is a host link and the browser has nothing to lose.
 * @param {RouteLifetime} visit
 * @param {Credentials} linked
 */
export async function signInByLink(visit, { token, key, name: guestName }) {
  const { verified } = visit.client.welcome;
  if (token ? verified && token === profile().token : !verified && key === guestKey()) return;
  const credentials = token ? { token } : { token: "", key, name: guestName ?? "" };
  try {
    const name = await visit.connection.nameOf(credentials);
    const loss = await describeLoss(visit, Boolean(token));
    const asks = loss || !token || currentRoute().match;
    if (visit.ended || (asks && !(await confirmSigningIn(visit, name, loss)))) return;
    await visit.connection.identify(credentials);
    toast(`You are signed in as ${name}.`);
  } catch (error) {
    if (!isRefusal(error, "wrong-token", "bad-message")) throw error;
    toast("This link cannot sign you in: its token was revoked, or the link was cut short.");
  }
}

/**
 * Says what signing in would cost this browser, if anything.
 * @param {RouteLifetime} visit
 * @param {boolean} withToken
 */
async function describeLoss({ client }, withToken) {
  if (client.welcome.verified) return "This browser would forget your access token.";
  if (!(await client.list({ mine: true })).matches.length) return "";
  return withToken
    ? "The matches that you are in would be hidden until you sign out."
    : "This browser would lose its seats in the matches that you are in.";
}

/**
 * Asks whether to become the link's player.
 * @param {RouteLifetime} visit
 * @param {string} name
 * @param {string} loss
 * @returns {Promise<boolean>}
 */
function confirmSigningIn(visit, name, loss) {
  return new Promise((resolve) => {
    const choice = (/** @type {string} */ words, /** @type {string} */ who, /** @type {boolean} */ yes) =>
      h("button", { onclick: () => resolve(yes) }, h("span", words, h("bdi", who)));
    const buttons = [choice("Stay as ", visit.client.welcome.name, false), choice("Sign in as ", name, true)];
    const cost = loss && h("p", { class: "danger" }, loss);
    visit.show(
      messageScreen("Sign in with this link?", h("p", WARNING), cost, h("div", { class: "row" }, buttons)),
    );
  });
}
