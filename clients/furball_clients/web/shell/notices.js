/** Screens that are one card: what happened, and the ways on. */
/** @import { Children } from "../ui/dom.js" */
/** @import { Screen, Visit } from "./visit.js" */
import { masthead } from "../lobby/masthead.js";
import { ConnectionLost, isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { sentence } from "../ui/feedback.js";
import { field, form } from "../ui/forms.js";
import { berthIn } from "./keeping.js";
import { again } from "./routes.js";
import { ScreenMissing } from "./screens.js";

/** @type {Map<string, string>} by match, for as long as the page is open */
const passwords = new Map();

/**
 * @param {string} title
 * @param {...Children} content
 * @returns {Screen}
 */
export function notice(title, ...content) {
  return (root) => {
    const card = h("main", { class: "panel stack notice" }, h("h1", title), ...content);
    root.append(h("div", { class: "hall" }, masthead(), card));
  };
}

/** @param {...Children} first */
export function waysOn(...first) {
  return h("div", { class: "row" }, ...first, h("a", { class: "button", href: "#" }, "Back to the lobby"));
}

/** @param {unknown} error */
export function failureNotice(error) {
  if (isRefusal(error, "unknown-match")) {
    const why = "The link may be cut short, or the match has expired. Ask whoever sent it for a new one.";
    return notice("No such match", h("p", why), waysOn());
  }
  if (isRefusal(error, "needs-token")) {
    const how = h("p", "Enter it in the lobby, under your name.");
    return notice("This needs an access token", h("p", sentence(error)), how, waysOn());
  }
  if (error instanceof ScreenMissing) {
    const reload = h("button", { class: "primary", onclick: () => location.reload() }, "Reload");
    return notice("Part of the page did not arrive", h("p", sentence(error)), waysOn(reload));
  }
  const title = error instanceof ConnectionLost ? "The server is out of reach" : "That did not work";
  const retry = h("button", { class: "primary", onclick: again }, "Try again");
  return notice(title, h("p", sentence(error)), waysOn(retry));
}

/**
 * Try with the password that this browser knows, and then ask until one fits.
 * @template Value
 * @param {Visit} visit
 * @param {string} match
 * @param {(password: string | undefined) => Promise<Value>} attempt
 * @returns {Promise<Value>}
 */
export async function withPassword(visit, match, attempt) {
  try {
    return await attempt(passwords.get(match) ?? berthIn(match)?.password);
  } catch (error) {
    if (!isRefusal(error, "wrong-password")) throw error;
  }
  return new Promise((resolve) => {
    const password = h("input", { type: "password", required: true, autocomplete: "off" });
    const submit = async () => {
      password.select(); // so that a wrong one can be typed over
      const value = await attempt(password.value);
      passwords.set(match, password.value);
      resolve(value);
    };
    const ways = waysOn(h("button", { class: "primary" }, "Go in"));
    visit.show(notice("This match has a password", form(submit, [field("Password", password)], ways)));
    password.focus();
  });
}
