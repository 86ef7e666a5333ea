/** Screens that are a single card: a message, an error or a password prompt. */
/** @import { Children } from "../ui/dom.js" */
/** @import { RouteLifetime, Screen } from "./route-lifetime.js" */
import { ConnectionLost, isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { field, form } from "../ui/forms.js";
import { siteHeader } from "../ui/site-header.js";
import { ScreenLoadError } from "./lazy-screens.js";
import { goToLobby, reloadRoute } from "./routes.js";
import { storedPassword } from "./storage.js";

/** @type {Map<string, string>} passwords that were typed, by match, until the page closes */
const passwords = new Map();

/**
 * Builds a screen with a title and some content.
 * @param {string} title
 * @param {...Children} content
 * @returns {Screen}
 */
export function messageScreen(title, ...content) {
  return (root) => {
    const card = h("main", { class: "panel stack message-card" }, h("h1", title), ...content);
    root.append(h("div", { class: "page" }, siteHeader(), card));
  };
}

/**
 * Builds a row of buttons that ends with a link back to the lobby.
 * @param {...Children} first
 */
export function actionRow(...first) {
  return h("div", { class: "row" }, ...first, h("a", { class: "button", href: "#" }, "Back to the lobby"));
}

/**
 * Builds a screen that explains an error and offers what the user can do about it.
 * @param {unknown} error
 */
export function errorScreen(error) {
  if (isRefusal(error, "unknown-match")) {
    const why = "The link may be cut short, or the match has expired. Ask whoever sent it for a new one.";
    return messageScreen("No such match", h("p", why), actionRow());
  }
  if (isRefusal(error, "needs-token")) {
    const how = h("p", "Enter it in the lobby, under your name.");
    return messageScreen("This needs an access token", h("p", describeError(error)), how, actionRow());
  }
  if (isRefusal(error, "kicked")) {
    return messageScreen("You are out of this match", h("p", describeError(error)), actionRow());
  }
  if (isRefusal(error, "not-allowed")) {
    return messageScreen("That is not allowed", h("p", describeError(error)), actionRow());
  }
  if (error instanceof ScreenLoadError) {
    const reload = h("button", { class: "primary", onclick: () => location.reload() }, "Reload");
    return messageScreen("Part of the page did not arrive", h("p", describeError(error)), actionRow(reload));
  }
  const title = error instanceof ConnectionLost ? "The server is out of reach" : "That did not work";
  const retry = h("button", { class: "primary", onclick: reloadRoute }, "Try again");
  return messageScreen(title, h("p", describeError(error)), actionRow(retry));
}

/**
 * Builds the screen for a connection that has closed for good.
 * @param {Error | undefined} error
 */
export function closedScreen(error) {
  if (!isRefusal(error, "wrong-token")) return errorScreen(error);
  const why =
    "Whoever runs this server has revoked it, and its seats went with it. You can go on as a guest.";
  const lobby = h("button", { class: "primary", onclick: goToLobby }, "Go on as a guest");
  return messageScreen("Your access token no longer works", h("p", why), h("div", { class: "row" }, lobby));
}

/**
 * Calls `attempt` with the password that this browser knows, and then prompts until one is accepted.
 * @template Value
 * @param {RouteLifetime} visit
 * @param {string} match
 * @param {(password: string | undefined) => Promise<Value>} attempt
 * @returns {Promise<Value>}
 */
export async function withPassword(visit, match, attempt) {
  try {
    return await attempt(passwords.get(match) ?? storedPassword(match));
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
    const actions = actionRow(h("button", { class: "primary" }, "Go in"));
    visit.show(
      messageScreen("This match has a password", form(submit, [field("Password", password)], actions)),
    );
    password.focus();
  });
}
