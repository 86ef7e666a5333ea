/** @import { AircraftView, GroundView, View } from "../net/protocol.js" */
import { fill, h } from "../ui/dom.js";
import { causeOfLoss, plural, unhyphenate } from "../ui/format.js";
import { glossary } from "./glossary.js";
import { badgeOf, gauge, unitOf, userText } from "./widgets.js";

const DEGREES_PER_FACING = 30;
const ENGINE_QUARTERS = 4;

/** A unit's record sheet: its figures, condition and ammunition, as far as the view knows them. */
export class RecordSheet {
  #unit = h("div");
  element = h("section", { class: "record-sheet", "aria-label": "Record sheet" }, this.#unit, glossary());

  /**
   * @param {View} view
   * @param {string | undefined} unitId
   */
  show(view, unitId) {
    const unit = unitOf(view, unitId ?? "");
    if (!unit || !unitId) {
      const why = unitId ? `${unitId} has not been spotted.` : "Pick a unit to see its record sheet.";
      this.#unit.replaceChildren(h("p", { class: "sheet-empty" }, why));
    } else {
      fill(this.#unit, "level" in unit ? aircraft(view, unitId, unit) : ground(view, unitId, unit));
    }
  }
}

/**
 * Builds an aircraft's sheet.
 * @param {View} view
 * @param {string} id
 * @param {AircraftView} unit
 */
function aircraft(view, id, unit) {
  const card = view.cards.aircraft?.[unit.card];
  if (!card) return [];
  const guns = (card.guns ?? []).map((group, place) =>
    row(
      `${group.name ? `${group.name}: ` : ""}${group.count} × ${unhyphenate(group.calibre)}`,
      unit.rounds?.[place],
      group.rounds,
    ),
  );
  const missiles = Object.entries(card.missiles ?? {}).map(([kind, full]) =>
    row(kind, unit.rounds && (unit.missiles?.[kind] ?? 0), full),
  );
  return [
    heading(view, id, unit, `${card.name || unit.card} · ${unit.crew}`),
    flags([...damageFlags(view, id, unit), ...tacticalFlags(view, id, unit)]),
    figures({
      Level: unit.level,
      Speed: unit.speed,
      Heading: `${String(unit.facing * DEGREES_PER_FACING).padStart(3, "0")}°`,
      "G-force": unit.gees.toFixed(1),
      Points: unit.points,
      "Min speed": unit.min_speed,
      "Top speed": unit.top_speed,
      "Armour (AC)": card.armour_class,
    }),
    h(
      "div",
      { class: "sheet-rows" },
      row("Hit points", unit.hp, card.hp),
      unit.engine_quarters < ENGINE_QUARTERS && row("Engine", unit.engine_quarters, ENGINE_QUARTERS),
      ...crew(view, unit),
      ...guns,
      ...missiles,
      card.flares ? row("Flares", unit.flares, card.flares) : null,
    ),
  ];
}

/**
 * Builds a ground unit's sheet.
 * @param {View} view
 * @param {string} id
 * @param {GroundView} unit
 */
function ground(view, id, unit) {
  const card = view.cards.ground?.[unit.card];
  if (!card) return [];
  const guns = card.guns ? `${card.guns.count} × ${unhyphenate(card.guns.calibre)}` : "none";
  return [
    heading(view, id, unit, card.name || unit.card),
    flags([
      ["danger", unit.lost && `Lost: ${causeOfLoss(unit.lost)}`],
      ["plain", unit.objective && "Objective"],
    ]),
    figures({ "Armour (AC)": card.armour_class, Cover: unit.full_cover ? "full" : unit.cover, Guns: guns }),
    h("div", { class: "sheet-rows" }, row("Hit points", unit.hp, card.hp)),
  ];
}

/** @typedef {["danger" | "good" | "plain", string | false | undefined]} Flag shown if it has text */

/**
 * Returns flags for what is wrong with an aircraft, or threatens it.
 * @param {View} view
 * @param {string} id
 * @param {AircraftView} unit
 * @returns {Flag[]}
 */
function damageFlags(view, id, unit) {
  const chasing = Object.values(view.missiles).filter((missile) => missile.target === id);
  const turns = unit.blackout_turns ? ` for ${plural(unit.blackout_turns, "turn")}` : "";
  const flying = [
    unit.stalled && "Stalled",
    unit.blacked_out && `Blacked out${turns}`,
    unit.engine_stalled && "Engine stopped",
    ...chasing.map((missile) => `Missile closing: ${view.cards.missiles?.[missile.card]?.seeker}`),
  ];
  return [
    ...(unit.lost ? [`Lost: ${causeOfLoss(unit.lost)}`] : flying),
    unit.airborne && unit.burning && "Burning",
    unit.airborne && !!unit.fall_turns && `Ground in ${plural(unit.fall_turns, "turn")}`,
  ].map((text) => ["danger", text]);
}

/**
 * Returns flags for an aircraft's edge, place in the zone and role.
 * @param {View} view
 * @param {string} id
 * @param {AircraftView} unit
 * @returns {Flag[]}
 */
function tacticalFlags(view, id, unit) {
  if (unit.lost) return [];
  const rivals = Object.keys(view.aircraft).filter((seat) => view.aircraft[seat].edge_over === id);
  return [
    ["danger", rivals.length > 0 && `Edge lost to ${rivals.join(", ")}`],
    ["good", unit.edge_over && `Edge on ${unit.edge_over}: easier to hit it`],
    ["good", unit.in_zone && "In the zone"],
    ["plain", unit.defensive && "Defensive"],
    ["plain", unit.objective && "Objective"],
  ];
}

/**
 * @param {View} view
 * @param {AircraftView} unit
 */
function crew(view, unit) {
  const [pilotHp, ...others] = unit.crew_hp ?? [];
  const fullHp = view.cards.crew?.[unit.crew]?.hp;
  if (pilotHp === undefined || !fullHp) return [];
  const fit = others.filter((hp, place) => hp > 0 && unit.crew_aboard?.[place + 1]).length;
  return [row("Pilot", pilotHp, fullHp), others.length > 0 && row("Other crew", fit, others.length)];
}

/**
 * @param {View} view
 * @param {string} id
 * @param {AircraftView | GroundView} unit
 * @param {string} kind
 */
function heading(view, id, unit, kind) {
  return h("header", {}, badgeOf(view, unit.team), h("h2", {}, userText(id)), userText(kind, "sheet-kind"));
}

/** @param {Flag[]} all */
function flags(all) {
  const shown = all.map(([tone, text]) => (text ? h("li", { class: `flag-${tone}` }, text) : null));
  return h("ul", { class: "sheet-flags" }, ...shown);
}

/** @param {Record<string, string | number>} named */
function figures(named) {
  const cells = Object.entries(named).map(([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, String(value))),
  );
  return h("dl", { class: "sheet-figures" }, ...cells);
}

/**
 * Builds a labelled gauge.
 * @param {string} label
 * @param {number | undefined} left undefined if it is hidden from this team
 * @param {number} full
 */
function row(label, left, full) {
  const known = left !== undefined;
  const figure = h("span", {}, `${known ? Math.max(left, 0) : "?"}/${full}`);
  return h("div", {}, userText(label), known ? gauge(label, left, full) : h("span"), figure);
}
