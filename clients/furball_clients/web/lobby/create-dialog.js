/** The dialog that creates a match. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Welcome } from "../net/protocol.js" */
import { hostMatch } from "../app/join.js";
import { fill, h } from "../ui/dom.js";
import { capitalise } from "../ui/format.js";
import { field, form, openDialog, select } from "../ui/forms.js";
import { assignTeamColours, teamBadge } from "../ui/teams.js";
import { nameField } from "./identity.js";
import { describeClock, pilotOptions, scenarioOptions } from "./match-text.js";

const TURN_SECONDS = [0, 20, 30, 60, 120, 300, 3_600, 86_400];

/**
 * @param {RouteLifetime} visit
 * @param {string} chosen the scenario that is selected at first
 */
export function openCreateDialog(visit, chosen) {
  const { welcome } = visit.client;
  const name = nameField(visit);
  const seats = h("div", { class: "pilot-grid" });
  const drawSeats = () => fill(seats, seatFields(welcome, scenario.value));
  const scenario = select(scenarioOptions(welcome), { value: chosen, onchange: drawSeats });
  const turn = select(clockOptions(welcome), { value: welcome.turn_seconds });
  const password = h("input", { type: "password", autocomplete: "new-password", placeholder: "None" });
  const listed = h("input", { type: "checkbox", checked: true });
  const lateJoin = h("input", { type: "checkbox" });
  drawSeats();
  const create = async () => {
    await name.apply();
    const chosen = [...seats.querySelectorAll("select")].filter((seat) => seat.value);
    await hostMatch(visit, {
      scenario: scenario.value,
      turn_seconds: Number(turn.value),
      fill: Object.fromEntries(chosen.map((seat) => [seat.name, seat.value])),
      password: password.value || undefined,
      private: !listed.checked,
      late_join: lateJoin.checked,
    });
  };
  const fields = [
    h("div", { class: "pair wide-first" }, field("Scenario", scenario), field("Clock", turn)),
    h("div", { class: "pair" }, name.field, field("Password", password, "Up to 128 characters")),
    h(
      "fieldset",
      h("legend", { class: "label" }, "AI pilots, for seats left empty"),
      seats,
      defaultsHint(welcome),
    ),
    h("label", { class: "checkbox" }, listed, "List it in the lobby"),
    h("label", { class: "checkbox" }, lateJoin, "Let latecomers take over an AI pilot’s seat"),
  ];
  openDialog("New match", (close) => {
    const cancel = h("button", { type: "button", onclick: close }, "Cancel");
    return form(
      create,
      fields,
      h("div", { class: "row" }, h("button", { class: "primary" }, "Create match"), cancel),
    );
  });
}

/**
 * @param {Welcome} welcome
 * @returns {[string, string][]}
 */
function clockOptions(welcome) {
  const choices = [...new Set([...TURN_SECONDS, welcome.turn_seconds])].sort((one, other) => one - other);
  return choices.map((seconds) => [String(seconds), describeClock(seconds)]);
}

/**
 * Says who flies the seats that are left at "Default".
 * @param {Welcome} welcome
 */
function defaultsHint({ default_pilot, default_wingman }) {
  const beside = default_wingman ? `${capitalise(default_wingman)} beside a player, and otherwise ` : "";
  return h("small", { class: "muted" }, `The default is ${beside}${capitalise(default_pilot)}.`);
}

/**
 * Builds a menu of AI pilots for each seat of a scenario.
 * @param {Welcome} welcome
 * @param {string} scenario
 */
function seatFields(welcome, scenario) {
  const { teams } = welcome.scenarios[scenario];
  assignTeamColours(Object.keys(teams));
  return Object.values(teams).flatMap((seats, index) =>
    seats.map((name) => {
      const pilot = select([["", "Default"], ...pilotOptions(welcome)], { name });
      return h("label", h("span", teamBadge(index), " ", name), pilot);
    }),
  );
}
