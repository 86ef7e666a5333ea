import { Camera } from "./camera.js";
import { cast, levelsToHold, neighbourhoodM, placesToHold } from "./framing.js";
import { poseOf } from "./geometry.js";
import { History } from "./history.js";
import { counterRadius, drawPicture } from "./picture.js";
import { drawSide } from "./side.js";

/** @typedef {import("./scene.js").Scene} Scene */

const PLAN_INSET_PX = 30;
const TAP_REACH_PX = 26;

/** What is on the table, where the camera looks, and the drawing of it. */
export class Painter {
  camera = new Camera();
  history = new History();
  /** @type {Scene | undefined} */
  scene;
  /** The turn that `scene` is a moment of. @type {import("./timeline.js").Timeline | undefined} */
  timeline;
  /** @type {import("../net/protocol.js").Preview | undefined} */
  preview;
  /** @type {import("./table.js").Handle[]} */
  handles = [];
  /** @type {string | undefined} */
  selected;
  /** @type {string | undefined} */
  target;
  /** @type {Map<string, import("./labels.js").Placed>} */
  labels = new Map();
  #drawn = false;

  /** Whether the plan has left the shot, or is about to. */
  get planStrays() {
    const { camera } = this;
    return this.#plan().some((place) => !camera.shows(camera.toPixel(place, camera.goal), PLAN_INSET_PX));
  }

  /** Aim the camera at the fight, and at where it is going. */
  frame() {
    const { scene, timeline, camera } = this;
    if (!scene) return;
    const { seat } = scene.view;
    const flying = seat !== undefined && !(timeline?.opening ?? scene).view.aircraft[seat]?.lost;
    const around_m = neighbourhoodM(camera);
    const scenes = timeline ? [scene, timeline.ending] : [scene];
    const casts = (timeline ? [timeline.opening, timeline.ending] : [scene]).map((one) =>
      cast(one, around_m, flying ? seat : undefined, this.target),
    );
    const ids = new Set(casts.flatMap((one) => [...one]));
    const places = scenes.flatMap((one) => placesToHold(one, ids, around_m, one === scenes.at(-1)));
    camera.frame([...places, ...this.#plan()]);
  }

  frameLevels() {
    if (!this.scene) return;
    const planned = (this.preview?.path ?? []).map((waypoint) => poseOf(waypoint).level);
    const [low, high] = levelsToHold(this.scene, planned);
    this.camera.frameLevels(low, high);
  }

  /** @param {import("./table.js").Table} table @param {boolean} calm whether the camera cuts instead of gliding */
  draw(table, calm) {
    const { scene, camera, history, timeline, target } = this;
    if (!scene || camera.width === 1) return;
    if (calm || !this.#drawn) camera.snap();
    this.#drawn = true;
    const { chart, side, sideHeight, buttons } = table.begin();
    const picture = {
      ...{ pen: chart, camera, scene, timeline, target },
      trails: new Map(scene.pieces.map((piece) => [piece.id, history.trail(piece, scene.impulses)])),
      parachutes: history.parachutes((timeline?.opening ?? scene).view),
      radius: counterRadius(camera),
      preview: timeline ? undefined : this.preview,
      selected: this.selected ?? scene.view.seat,
      holder: history.holder(scene.view),
    };
    const handles = table.placeHandles(timeline ? [] : this.handles, camera);
    this.labels = drawPicture(picture, [buttons, ...handles], this.labels);
    if (sideHeight) drawSide({ ...picture, pen: side }, sideHeight);
  }

  /** The unit whose label or counter is there. @param {import("./geometry.js").Pixel} at */
  unitAt({ x, y }) {
    const units = (this.scene?.pieces ?? []).filter(({ kind, down }) => kind !== "missile" && !down);
    const reaches = units.map((piece) => {
      const [pixel, label] = [this.camera.toPixel(piece), this.labels.get(piece.id)];
      const onLabel =
        label && x >= label.x && x <= label.x + label.width && y >= label.y && y <= label.y + label.height;
      return { id: piece.id, off_px: onLabel ? 0 : Math.hypot(pixel.x - x, pixel.y - y) };
    });
    return reaches.sort((one, other) => one.off_px - other.off_px).find(({ off_px }) => off_px < TAP_REACH_PX)
      ?.id;
  }

  #plan() {
    return this.timeline ? [] : [...(this.preview?.path ?? []).map(poseOf), ...this.handles];
  }
}
