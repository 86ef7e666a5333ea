/** Who is flying this browser: a name, and perhaps an access token. */
/** @import { Visit } from "../shell/visit.js" */
import { profile } from "../shell/keeping.js";
import { again } from "../shell/routes.js";
import { h } from "../ui/dom.js";
import { field, form, openDialog } from "../ui/forms.js";

const NAME_CHARACTERS = 40;
const TOKEN_HINT =
  "Optional, from whoever runs this server. It gives you its name and a place on the ladder, and stays in this browser.";

/** @param {Visit} visit */
export function identityButton(visit) {
  const { name, verified } = visit.client.welcome;
  const named = verified || profile().name;
  return h(
    "button",
    { class: "identity", onclick: () => openIdentity(visit) },
    named ? [h("span", { class: "label" }, "Pilot"), h("bdi", name)] : "Choose a name",
    verified && verifiedMark(),
  );
}

export function verifiedMark() {
  return h(
    "span",
    { class: "good", role: "img", "aria-label": "verified", title: "Has an access token" },
    "✓",
  );
}

function nameInput() {
  const value = profile().name ?? "";
  return h("input", { value, maxLength: NAME_CHARACTERS, placeholder: "guest", autocomplete: "nickname" });
}

/**
 * The name to sit down under. An access token leaves no choice.
 * @param {Visit} visit
 */
export function nameStep(visit) {
  const input = nameInput();
  return {
    field: !visit.client.welcome.verified && field("Your name", input),
    async apply() {
      const name = input.value.trim();
      if (name !== (profile().name ?? "")) await visit.session.identify({ name });
    },
  };
}

/** @param {Visit} visit */
export function openIdentity(visit) {
  const name = nameInput();
  const token = h("input", { type: "password", value: profile().token ?? "", autocomplete: "off" });
  const save = async () => {
    await visit.session.identify({ name: name.value.trim(), token: token.value.trim() });
    again();
  };
  openDialog("Who is flying?", (close) =>
    form(
      save,
      [field("Your name", name), field("Access token", token, TOKEN_HINT)],
      h(
        "div",
        { class: "row" },
        h("button", { class: "primary" }, "Save"),
        h("button", { type: "button", onclick: close }, "Cancel"),
      ),
    ),
  );
}
