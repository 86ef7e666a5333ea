/** @import { Plan, Preview } from "../net/protocol.js" */
/** @import { Drawing } from "./canvas.js" */
/** @import { Handle, PlotDom } from "./plot-dom.js" */
/** @import { Pixel } from "./geometry.js" */
/** @import { Box, PlacedLabel } from "./label-layout.js" */
/** @import { ComparedOrder } from "./layers/compared-orders.js" */
/** @import { Shape } from "./layers/sketches.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Timeline } from "./timeline.js" */
import { Camera, levelsToShow, neighbourhoodM, placesToShow, unitsToFollow } from "./camera.js";
import { FlightHistory } from "./flight-history.js";
import { clamp, poseOf } from "./geometry.js";
import { drawBackground, drawScale, drawZone } from "./layers/background.js";
import { drawComparedOrders } from "./layers/compared-orders.js";
import { drawCounters } from "./layers/counters.js";
import { drawEffects, drawParachute } from "./layers/effects.js";
import { drawLabels } from "./layers/labels.js";
import { drawPreview } from "./layers/order-preview.js";
import { drawPlans } from "./layers/plans.js";
import { drawSideView } from "./layers/side-view.js";
import { drawSketchedOutlines, drawSketchedText } from "./layers/sketches.js";
import { drawTrails } from "./layers/trails.js";
import { drawArcs } from "./layers/weapon-arcs.js";

const PREVIEW_INSET_PX = 30;
const TAP_REACH_PX = 26;

/** Holds what the plot shows, aims the camera at it, and draws it. */
export class Renderer {
  camera = new Camera();
  history = new FlightHistory();
  /** @type {Scene | undefined} */
  scene;
  /** The turn that `scene` is a moment of. @type {Timeline | undefined} */
  timeline;
  /** @type {Preview | undefined} */
  preview;
  /** @type {Record<string, Plan>} */
  plans = {};
  /** @type {ComparedOrder[]} */
  compared = [];
  /** @type {Shape[]} */
  sketched = [];
  /** @type {Handle[]} */
  handles = [];
  /** @type {string | undefined} */
  selected;
  /** @type {string | undefined} */
  target;
  /** @type {number | undefined} */
  openFireM;
  /** @type {Map<string, PlacedLabel>} */
  labels = new Map();
  #drawn = false;

  /** Whether the previewed order is outside the camera's viewport, or close to its edge. */
  get previewLeavesView() {
    const { camera } = this;
    return this.#previewPlaces().some(
      (place) => !camera.shows(camera.toPixel(place, camera.destination), PREVIEW_INSET_PX),
    );
  }

  /** Aims the camera at the fight, and at where it is going. */
  frame() {
    const { scene, timeline, camera } = this;
    if (!scene) return;
    const { seat } = scene.view;
    const flying = seat !== undefined && !(timeline?.firstScene ?? scene).view.aircraft[seat]?.lost;
    const around_m = neighbourhoodM(camera);
    const scenes = timeline ? [scene, timeline.lastScene] : [scene];
    const followed = (timeline ? [timeline.firstScene, timeline.lastScene] : [scene]).map((one) =>
      unitsToFollow(one, around_m, flying ? seat : undefined, this.target),
    );
    const ids = new Set(followed.flatMap((one) => [...one]));
    const places = scenes.flatMap((one) => placesToShow(one, ids, around_m, one === scenes.at(-1)));
    camera.frame([...places, ...this.#previewPlaces()]);
  }

  /** Aims the side view at every unit and the previewed order. */
  frameLevels() {
    if (!this.scene) return;
    const planned = this.#orderPoses().map(({ level }) => level);
    const [low, high] = levelsToShow(this.scene, planned);
    this.camera.frameLevels(low, high);
  }

  /**
   * Draws both canvases.
   * @param {PlotDom} elements @param {boolean} reducedMotion whether the camera cuts instead of gliding
   */
  draw(elements, reducedMotion) {
    const { scene, camera, history, timeline, target } = this;
    if (!scene || camera.width === 1) return;
    if (reducedMotion || !this.#drawn) camera.snap();
    this.#drawn = true;
    const { top, side, sideHeight, buttons } = elements.begin();
    const drawing = {
      ...{ ctx: top, camera, scene, timeline, target },
      trails: new Map(scene.counters.map((counter) => [counter.id, history.trail(counter, scene.impulses)])),
      parachutes: history.parachutes((timeline?.firstScene ?? scene).view),
      openFireM: this.openFireM,
      radius: counterRadius(camera),
      preview: timeline ? undefined : this.preview,
      plans: timeline ? undefined : this.plans,
      compared: timeline ? undefined : this.compared,
      sketched: this.sketched,
      selected: this.selected ?? scene.view.seat,
      zoneHolder: history.zoneHolder(scene.view),
    };
    const handles = elements.placeHandles(timeline ? [] : this.handles, camera);
    this.labels = drawLayers(drawing, [buttons, ...handles], this.labels);
    if (sideHeight) drawSideView({ ...drawing, ctx: side }, sideHeight);
  }

  /**
   * Returns the id of the unit whose label or counter is at a pixel.
   * @param {Pixel} at
   */
  unitAt({ x, y }) {
    const units = (this.scene?.counters ?? []).filter(({ kind, down }) => kind !== "missile" && !down);
    const reaches = units.map((counter) => {
      const [pixel, label] = [this.camera.toPixel(counter), this.labels.get(counter.id)];
      const onLabel =
        label && x >= label.x && x <= label.x + label.width && y >= label.y && y <= label.y + label.height;
      return { id: counter.id, off_px: onLabel ? 0 : Math.hypot(pixel.x - x, pixel.y - y) };
    });
    return reaches.sort((one, other) => one.off_px - other.off_px).find(({ off_px }) => off_px < TAP_REACH_PX)
      ?.id;
  }

  #previewPlaces() {
    return this.timeline ? [] : [...this.#orderPoses(), ...this.handles];
  }

  #orderPoses() {
    return [this.preview, ...this.compared].flatMap((order) => order?.path ?? []).map(poseOf);
  }
}

/**
 * Returns a fighter's radius in pixels. Counters are far larger than life, but shrink a little on zooming
 * out.
 * @param {Camera} camera
 */
const counterRadius = ({ scale }) => clamp(31 * scale ** 0.4, 12, 26);

/**
 * Draws the view from above, from the bottom layer to the top.
 * @param {Drawing} drawing
 * @param {Box[]} covered what lies over the canvas
 * @param {Map<string, PlacedLabel>} labels the last frame's
 * @returns this frame's labels
 */
function drawLayers(drawing, covered, labels) {
  const { ctx, camera, scene } = drawing;
  drawBackground(drawing);
  const captionBoxes = [...drawZone(drawing), drawScale(drawing)];
  const selected = scene.counters.find(({ id, lost }) => id === drawing.selected && !lost);
  const rangeCaptions = selected ? drawArcs(drawing, selected) : [];
  drawTrails(drawing);
  for (const parachute of drawing.parachutes) {
    ctx.globalAlpha = 1 - parachute.age;
    drawParachute(drawing, camera.toPixel(parachute), parachute.seed, 1);
  }
  ctx.globalAlpha = 1;
  const captions = [
    ...drawPlans(drawing),
    ...drawComparedOrders(drawing),
    ...drawPreview(drawing),
    ...rangeCaptions,
  ];
  drawSketchedOutlines(drawing);
  drawCounters(drawing);
  drawEffects(drawing);
  return drawLabels(drawing, [...covered, ...captionBoxes, ...drawSketchedText(drawing)], captions, labels);
}
