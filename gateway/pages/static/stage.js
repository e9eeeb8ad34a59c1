// The view of the world from above: x runs to the right, and z down the screen.

import { Gui, setChildren } from "./gui.js";
import { liftOf, paintBody, paintGround, paintPart } from "./paint.js";
import { clamp } from "./props.js";

const INTERPOLATE_MS = 90; // a little over a tick, so that a late patch leaves no gap
const JUMP_METRES = 6; // a longer step is a teleport, and is not smoothed
const MIN_TEXT_PX = 12;
const MARGIN_METRES = 2;
const ACTIVE_MS = 1200; // after a change, until the camera and all interpolations have stopped
const IDLE_FRAME_MS = 250;

export class Stage {
  #client;
  #root;
  #layers;
  #found = { parts: [], bodies: [], screens: [], surfaces: [] };
  #guis = new WeakMap();
  #motions = new WeakMap();
  #bounds = null;
  #camera = null;
  #size = [0, 0];
  #lastFrame = 0;
  #lastUpdate = 0;

  constructor(client, root) {
    this.#client = client;
    this.#root = root;
    const [parts, surfaces, bodies, screens] = root.children;
    this.#layers = { parts: parts.getContext("2d"), surfaces, bodies: bodies.getContext("2d"), screens };
  }

  /** Takes a new survey of the world. Things that it has not seen before grow in, unless `whole` is set. */
  update(found, now, whole) {
    this.#found = found;
    this.#lastUpdate = now;
    this.#size = [this.#root.clientWidth, this.#root.clientHeight];
    for (const print of [...found.parts, ...found.bodies, ...found.surfaces.map(({ on }) => on)]) this.#retarget(print, now, whole);
    const screens = found.screens.map((instance) => this.#drawGui(instance, this.#size));
    const surfaces = found.surfaces.map(({ instance, metres }) => this.#drawGui(instance, metres.map((side) => side * density(instance))));
    setChildren(this.#layers.screens, screens);
    setChildren(this.#layers.surfaces, surfaces);
    this.#bounds = boundsOf(found);
  }

  /** Draws a frame. An idle world is drawn seldom, to spare the battery. */
  paint(now) {
    if (now - this.#lastUpdate > ACTIVE_MS && now - this.#lastFrame < IDLE_FRAME_MS) return;
    const me = this.#found.bodies.find((body) => body.instance.props.owner === this.#client.player?.id);
    const view = this.#follow(me && this.#pose(me, now), now);
    const inView = ({ x, z, reachX, reachZ }) =>
      x + reachX > view.left - 4 && x - reachX < view.right + 4 && z + reachZ > view.top - 4 && z - reachZ < view.bottom + 4;

    const ground = this.#clear(this.#layers.parts, view);
    paintGround(ground, view);
    for (const part of this.#found.parts) if (inView(part)) paintPart(ground, part, this.#pose(part, now));

    const above = this.#clear(this.#layers.bodies, view);
    above.font = `600 12px ${getComputedStyle(this.#root).fontFamily}`;
    for (const body of this.#found.bodies.filter(inView).sort((a, b) => (a === me) - (b === me) || a.z - b.z)) {
      paintBody(above, body, this.#pose(body, now), { mine: body === me, zoom: view.zoom, now });
    }
    for (const surface of this.#found.surfaces) this.#place(surface, view, now);
  }

  #drawGui(instance, size) {
    if (!this.#guis.has(instance)) this.#guis.set(instance, new Gui(this.#client, instance));
    const gui = this.#guis.get(instance);
    gui.draw(size);
    return gui.element;
  }

  // Starts to interpolate from where a thing is drawn to where the server has it.
  #retarget(print, now, whole) {
    const motion = this.#motions.get(print.instance);
    if (!motion) return this.#motions.set(print.instance, { from: print, to: print, since: -Infinity, born: whole ? -Infinity : now });
    if (motion.to.x === print.x && motion.to.z === print.z && motion.to.angle === print.angle) return;
    const drawn = this.#pose(print, now);
    const jumped = Math.hypot(print.x - motion.to.x, print.z - motion.to.z) > JUMP_METRES;
    Object.assign(motion, { from: jumped ? print : drawn, to: print, since: now });
  }

  #pose(print, now) {
    const { from, to, since, born } = this.#motions.get(print.instance);
    const fraction = clamp((now - since) / INTERPOLATE_MS, 0, 1);
    const turn = Math.atan2(Math.sin(to.angle - from.angle), Math.cos(to.angle - from.angle));
    return {
      x: from.x + (to.x - from.x) * fraction,
      z: from.z + (to.z - from.z) * fraction,
      angle: from.angle + turn * fraction,
      pace: clamp(2 - (now - since) / INTERPOLATE_MS, 0, 1),
      age: now - born,
    };
  }

  // Shows the whole world where that leaves it large enough, and otherwise follows the player.
  #follow(me, now) {
    const [width, height] = this.#size;
    const bounds = this.#bounds;
    const fit = bounds ? Math.min(width / (bounds.right - bounds.left), height / (bounds.bottom - bounds.top)) : 30;
    const zoom = clamp(fit, me ? 20 : 4, 40);
    const along = (at, low, high, half) => {
      if (!bounds) return at ?? 0;
      const within = high - low <= 2 * half || at === undefined ? (low + high) / 2 : clamp(at, low + half, high - half);
      return at === undefined ? within : clamp(within, at - half * 0.8, at + half * 0.8);
    };
    const goal = {
      zoom,
      x: along(me?.x, bounds?.left, bounds?.right, width / zoom / 2),
      z: along(me?.z, bounds?.top, bounds?.bottom, height / zoom / 2),
    };
    if (!bounds && !me) this.#camera = null;
    const camera = this.#camera ?? goal;
    const ease = 1 - Math.exp(-Math.min(now - this.#lastFrame, 100) / 140);
    for (const key of ["x", "z", "zoom"]) camera[key] += (goal[key] - camera[key]) * ease;
    if (bounds || me) this.#camera = camera;
    this.#lastFrame = now;
    const [halfX, halfZ] = [width / camera.zoom / 2, height / camera.zoom / 2];
    return { zoom: camera.zoom, left: camera.x - halfX, right: camera.x + halfX, top: camera.z - halfZ, bottom: camera.z + halfZ };
  }

  #clear(context, view) {
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = this.#size.map((side) => Math.round(side * ratio));
    if (context.canvas.width !== width || context.canvas.height !== height) Object.assign(context.canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    const scale = view.zoom * ratio;
    context.setTransform(scale, 0, 0, scale, -view.left * scale, -view.top * scale);
    return context;
  }

  // A surface is enlarged until its text can be read, as far as the screen allows.
  #place({ instance, on, flat, metres }, view, now) {
    const { element, smallestText } = this.#guis.get(instance);
    const { x, z, angle } = this.#pose(on, now);
    const trueScale = view.zoom / density(instance);
    const fillsScreen = Math.min(...metres.map((side, axis) => (0.9 * this.#size[axis]) / (side * density(instance))));
    const scale = Math.max(trueScale, Math.min(MIN_TEXT_PX / smallestText, fillsScreen));
    const foot = flat ? z - liftOf(on) : z + on.reachZ;
    element.style.transform = [
      `translate(${(x - view.left) * view.zoom}px, ${(foot - view.top) * view.zoom}px)`,
      `rotate(${flat ? angle : 0}rad) scale(${scale}) translate(-50%, ${flat ? -50 : -100}%)`,
    ].join(" ");
  }
}

const density = (surface) => surface.props.pixelsPerMetre ?? 50;

function boundsOf({ parts, surfaces }) {
  if (parts.length === 0) return null;
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  const include = ({ x, z, reachX, reachZ }, rise = 0) => {
    bounds.left = Math.min(bounds.left, x - reachX - MARGIN_METRES);
    bounds.right = Math.max(bounds.right, x + reachX + MARGIN_METRES);
    bounds.top = Math.min(bounds.top, z - reachZ - rise - MARGIN_METRES);
    bounds.bottom = Math.max(bounds.bottom, z + reachZ + MARGIN_METRES);
  };
  for (const part of parts) include(part);
  for (const { on, flat, metres } of surfaces) if (!flat) include(on, metres[1] - 2 * on.reachZ);
  return bounds;
}
