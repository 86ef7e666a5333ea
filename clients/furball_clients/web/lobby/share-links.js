/**
 * Links to copy: the invite link, which holds no secret, and the private link, which holds the player's.
 */
/** @import { Client } from "../net/index.js" */
import { linkTo } from "../app/routes.js";
import { profile, storedTicket } from "../app/storage.js";
import { fill, h } from "../ui/dom.js";
import { openDialog } from "../ui/forms.js";

const COPIED_MS = 2_000;
const LOOPBACK = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

/** @param {string} match */
export function inviteLink(match) {
  return copyable("Invite link", linkTo({ match }));
}

/**
 * Opens a dialog with the link that signs another device in as this player, and opens a match there.
 * @param {Client} client
 * @param {string} match
 */
export function openPrivateLinkDialog({ welcome, key }, match) {
  const { token, name } = profile();
  const ticket = storedTicket(match);
  const player = welcome.verified ? { token } : { guest: key, name };
  const secrets = ticket ? { seat: ticket.seat, key: ticket.token, creator: ticket.creator } : player;
  const words = ticket
    ? "Open this link there, and the seat moves with it. Keep it to yourself: whoever has it can fly your aircraft."
    : "Open this link there to sign in, with this match and all your others. Keep it to yourself: whoever has it can play as you.";
  openDialog("Play on another device", (close) => [
    h("p", words),
    copyable("Private link", linkTo({ match, ...secrets })),
    h("div", { class: "row" }, h("button", { onclick: close }, "Done")),
  ]);
}

/**
 * Builds a read-only field with a Copy button, and a warning if the link works only on this machine.
 * @param {string} label
 * @param {string} link
 */
function copyable(label, link) {
  const input = h("input", {
    value: link,
    readOnly: true,
    "aria-label": label,
    onfocus: () => input.select(),
  });
  const onclick = async () => {
    input.select();
    // A page that came over plain HTTP has no clipboard API.
    const writing = navigator.clipboard?.writeText(link).then(() => true);
    const copied = await (writing?.catch(() => false) ?? document.execCommand("copy"));
    fill(button, copied ? "Copied" : "Copy");
    setTimeout(() => fill(button, "Copy"), COPIED_MS);
  };
  const button = h("button", { type: "button", onclick, "aria-live": "polite" }, "Copy");
  const local = [
    "This address works only on this machine. For friends, open the host link that ",
    h("code", "furball serve --host 0.0.0.0"),
    " prints.",
  ];
  return h(
    "div",
    { class: "field" },
    h("span", { class: "label" }, label),
    h("div", { class: "copyable" }, input, button),
    LOOPBACK.test(location.hostname) && h("small", { class: "muted" }, local),
  );
}
