/** @import { Event, Plan, Preview, View } from "../net/protocol.js" */
/** @import { Handle } from "./plot-dom.js" */
/** @import { Pixel, Place } from "./geometry.js" */
/** @import { ComparedOrder } from "./layers/compared-orders.js" */
/** @import { Shape } from "./layers/sketches.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Turn } from "./timeline.js" */
import { Emitter } from "../net/emitter.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { Gestures } from "./gestures.js";
import { FrameScheduler, Playback } from "./playback.js";
import { PlotDom } from "./plot-dom.js";
import { Renderer } from "./renderer.js";
import { describePlot, sceneAtRest } from "./scene.js";
import { Timeline } from "./timeline.js";

/** @typedef {ReturnType<Timeline["soFar"]>} SoFar */

const ZOOM_STEP = 1.4;

/**
 * The plot: the match from above and from the side, on two canvases. It draws only while something moves.
 * While a turn is played or sought in, it emits `impulse` each time that it comes to another one.
 * @extends {Emitter<{drag: Place & {id: string, done: boolean}, tap: Place & {unit?: string}, impulse: SoFar}>}
 */
export class Plot extends Emitter {
  #renderer = new Renderer();
  #camera = this.#renderer.camera;
  #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #elements;
  #gestures;
  /** @type {Playback | undefined} */
  #playback;
  #frames = new FrameScheduler((seconds) => this.#tick(seconds));
  #following = true;
  #impulse = -1;

  /** @param {HTMLElement} container */
  constructor(container) {
    super();
    this.#elements = new PlotDom(container, {
      zoomIn: () => this.#moveByHand(() => this.#camera.zoom(ZOOM_STEP)),
      zoomOut: () => this.#moveByHand(() => this.#camera.zoom(1 / ZOOM_STEP)),
      follow: () => this.#follow(true),
      resize: () => this.#resize(),
    });
    this.#gestures = new Gestures(this.#elements.surface, {
      pan: (right_px, down_px) => this.#moveByHand(() => this.#camera.pan(right_px, down_px)),
      zoom: (factor, at) => this.#moveByHand(() => this.#camera.zoom(factor, at)),
      tap: (at) => this.emit("tap", { ...this.#camera.toPlace(at), unit: this.#renderer.unitAt(at) }),
      drag: (id, at, done) => this.#drag(id, at, done),
    });
    this.#elements.following = true;
  }

  /**
   * Shows a view at rest.
   * @param {View} view
   */
  show(view) {
    this.#stop();
    this.#elements.describe(describePlot(view));
    this.#set(sceneAtRest(view));
  }

  /**
   * Sets the earlier turns from which trails are drawn.
   * @param {Event[][] | Map<number, Event[]>} eventsByTurn oldest first
   */
  setHistory(eventsByTurn) {
    this.#renderer.history.replace([...eventsByTurn.values()]);
    this.#frames.request();
  }

  /**
   * Animates a turn. The promise resolves when it ends or is interrupted.
   * @param {Turn} turn @param {{speed?: number, onImpulse?: (impulse: number) => void}} options
   */
  play(turn, options = {}) {
    this.#stop();
    if (this.#frames.closed) return Promise.resolve();
    const timeline = new Timeline(turn);
    this.#renderer.history.add(turn.events);
    this.#playback = new Playback(timeline, options, () => this.skip());
    this.#set(timeline.at(0), timeline);
    return this.#playback.finished;
  }

  /** Jumps to the end of the turn that is playing, calling `onImpulse` for each impulse that is left. */
  skip() {
    const [playback, view] = [this.#playback, this.#renderer.timeline?.view];
    playback?.announceImpulses(true);
    if (view && playback && playback === this.#playback) this.show(view);
  }

  /**
   * Shows one moment of a turn.
   * @param {Turn} turn @param {number} fraction of its playing time
   */
  seek(turn, fraction) {
    this.#stop();
    const last = this.#renderer.timeline;
    const timeline = last?.events === turn.events && last.view === turn.view ? last : new Timeline(turn);
    this.#renderer.history.add(turn.events);
    if (fraction >= 1) this.show(turn.view);
    else this.#set(timeline.at(fraction * timeline.seconds), timeline);
  }

  /** @param {Preview | undefined} preview */
  setPreview(preview) {
    this.#renderer.preview = preview;
    this.#reframeForPreview();
  }

  /** @param {Record<string, Plan>} plans by seat */
  setPlans(plans) {
    this.#renderer.plans = plans;
    this.#frames.request();
  }

  /** @param {ComparedOrder[]} orders */
  setCompared(orders) {
    this.#renderer.compared = orders;
    this.#reframeForPreview();
  }

  /** @param {Shape[]} shapes from pilots' sketches */
  setSketched(shapes) {
    this.#renderer.sketched = shapes;
    this.#frames.request();
  }

  /** @param {Handle[]} handles */
  setHandles(handles) {
    this.#renderer.handles = handles;
    this.#reframeForPreview();
  }

  /** @param {number | undefined} metres the range at which the player's order opens fire */
  setOpenFireRange(metres) {
    this.#renderer.openFireM = metres;
    this.#frames.request();
  }

  /** @param {string | undefined} unit */
  select(unit) {
    this.#renderer.selected = unit;
    this.#frames.request();
  }

  /** @param {string | undefined} unit */
  setTarget(unit) {
    if (unit === this.#renderer.target) return;
    this.#renderer.target = unit;
    this.#reframe();
  }

  /**
   * Converts a place to the window's coordinates.
   * @param {number} x_m @param {number} y_m
   */
  toClient(x_m, y_m) {
    const { left, top } = this.#elements.surface.getBoundingClientRect();
    const { x, y } = this.#camera.toPixel({ x_m, y_m });
    return { x: left + x, y: top + y };
  }

  destroy() {
    this.#frames.close();
    this.#stop();
    this.#elements.destroy();
  }

  /** @param {Scene} scene @param {Timeline} [timeline] */
  #set(scene, timeline) {
    if (scene.view !== this.#renderer.scene?.view) assignTeamColours(teamNames(scene.view));
    const isSameTurn = timeline === this.#renderer.timeline;
    Object.assign(this.#renderer, { scene, timeline });
    this.#reframe();
    const before = this.#impulse;
    this.#impulse = !timeline || !scene.seconds ? -1 : timeline.reached(scene.seconds);
    if (timeline && !(isSameTurn && before === this.#impulse)) this.emit("impulse", timeline.soFar(scene));
  }

  #stop() {
    this.#playback?.end();
    this.#playback = undefined;
  }

  /**
   * Moves the camera only if the order leaves the viewport, so that the plot stays still while it is edited.
   */
  #reframeForPreview() {
    this.#reframe(this.#renderer.previewLeavesView);
  }

  #reframe(fromAbove = true) {
    if (fromAbove && this.#following && !this.#gestures.dragging) this.#renderer.frame();
    this.#renderer.frameLevels();
    this.#frames.request();
  }

  /** @param {boolean} following */
  #follow(following) {
    this.#following = this.#elements.following = following;
    this.#reframe();
  }

  /**
   * Applies the user's pan or zoom, and stops following the fight.
   * @param {() => void} move
   */
  #moveByHand(move) {
    move();
    this.#follow(false);
  }

  /** @param {string} id @param {Pixel} at @param {boolean} done */
  #drag(id, at, done) {
    this.#camera.hold();
    this.emit("drag", { id, ...this.#camera.toPlace(at), done });
    if (done) this.#reframeForPreview();
  }

  /** Fits the plot to its element. It draws at once, or the stretched canvas would show for a frame. */
  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#elements.surface;
    if (!width || !height) return;
    Object.assign(this.#camera, { width, height });
    this.#reframe();
    this.#renderer.draw(this.#elements, this.#reducedMotion.matches);
  }

  /**
   * Draws a frame, and returns whether another is needed.
   * @param {number} seconds
   */
  #tick(seconds) {
    this.#advance();
    const gliding = this.#camera.glide(seconds);
    this.#renderer.draw(this.#elements, this.#reducedMotion.matches);
    return gliding || (Boolean(this.#playback) && !this.#reducedMotion.matches); // a timer ends a still turn
  }

  #advance() {
    const [playback, { timeline }] = [this.#playback, this.#renderer];
    if (!playback || !timeline) return;
    if (playback.seconds >= timeline.seconds) return this.skip();
    this.#set(this.#reducedMotion.matches ? timeline.still() : timeline.at(playback.seconds), timeline);
    playback.announceImpulses();
  }
}
