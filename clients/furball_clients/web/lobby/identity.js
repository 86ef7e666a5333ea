/** The controls for the player's name and access token. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
import { reloadRoute } from "../app/routes.js";
import { profile } from "../app/storage.js";
import { h } from "../ui/dom.js";
import { asyncButton, field, form, openDialog } from "../ui/forms.js";
import { playerName } from "../ui/player-name.js";

const NAME_CHARACTERS = 40;
const NAME_HINT = `Up to ${NAME_CHARACTERS} characters`;
const TOKEN_HINT =
  "Optional, from whoever runs this server. It gives you its name and a place on the ladder, and stays in this browser.";

/**
 * Builds the header's button, which shows the name and opens the dialog that changes it.
 * @param {RouteLifetime} visit
 */
export function identityButton(visit) {
  const { name, verified } = visit.client.welcome;
  const named = verified || visit.connection.askedName;
  return h(
    "button",
    { class: "identity", onclick: () => openIdentityDialog(visit) },
    named ? [h("span", { class: "label" }, "Pilot"), playerName(name, verified)] : "Choose a name",
  );
}

function nameInput() {
  const value = profile().name ?? "";
  return h("input", { value, maxLength: NAME_CHARACTERS, placeholder: "guest", autocomplete: "nickname" });
}

/**
 * Builds a name field for a form, with an `apply` that reconnects under the name. There is no field for a
 * player with an access token, which fixes the name.
 * @param {RouteLifetime} visit
 */
export function nameField(visit) {
  const input = nameInput();
  return {
    field: !visit.client.welcome.verified && field("Your name", input, NAME_HINT),
    async apply() {
      const name = input.value.trim();
      if (name !== visit.connection.askedName) await visit.connection.identify({ name });
    },
  };
}

/** @param {RouteLifetime} visit */
export function openIdentityDialog(visit) {
  const name = nameInput();
  const shown = profile().token ?? "";
  const token = h("input", { type: "password", value: shown, autocomplete: "off" });
  const save = async () => {
    const typed = token.value.trim();
    await visit.connection.identify({ name: name.value.trim(), ...(typed !== shown && { token: typed }) });
    reloadRoute();
  };
  const signOut = async () => {
    await visit.connection.identify({ token: "" });
    reloadRoute();
  };
  openDialog("Who is flying?", (close) =>
    form(
      save,
      [field("Your name", name, NAME_HINT), field("Access token", token, TOKEN_HINT)],
      h(
        "div",
        { class: "row" },
        h("button", { class: "primary" }, "Save"),
        h("button", { type: "button", onclick: close }, "Cancel"),
        Boolean(shown) && asyncButton("Sign out", signOut, { class: "quiet" }),
      ),
    ),
  );
}
