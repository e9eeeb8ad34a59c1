// Paints parts and bodies on a canvas. Positions are in metres, and `zoom` is pixels to the metre.

import { avatarURL, clamp, cssColor } from "./props.js";

const TURN = 2 * Math.PI;
const BODY_RADIUS = 0.8;
const GRID_METRES = 2;
const MAX_AVATARS = 1000;
const avatars = new Map();

/** Paints the dots that show movement where there is no floor. */
export function paintGround(context, view) {
  const step = GRID_METRES * Math.ceil(12 / view.zoom);
  const dot = 2 / view.zoom;
  context.fillStyle = "rgb(255 255 255 / 0.09)";
  for (let x = Math.floor(view.left / step) * step; x < view.right; x += step) {
    for (let z = Math.floor(view.top / step) * step; z < view.bottom; z += step) context.fillRect(x, z, dot, dot);
  }
}

/** Returns how far up the screen the top of a part is drawn. */
export const liftOf = (part) => (part.instance.props.transparency > 0 ? 0 : clamp(Math.min(part.height, part.top) * 0.22, 0, 0.45));

/** Paints a part as a block with a shadow and a darker side, which show how tall it is. */
export function paintPart(context, part, { x, z, angle, age }) {
  const { color, transparency = 0, shape } = part.instance.props;
  if (transparency >= 1) return;
  const grown = Math.max(part.width, part.depth) > 3 ? 1 : 1 - (1 - Math.min(age / 220, 1)) ** 3;
  const [width, depth] = [part.width * grown, part.depth * grown];
  const round = shape === "ball" || shape === "cylinder";
  const lift = liftOf(part);
  const outline = (down, inset = 0) => {
    context.save();
    context.translate(x, z + down);
    context.rotate(angle);
    context.beginPath();
    const [w, d] = [width * (1 - inset), depth * (1 - inset)];
    if (round) context.ellipse(0, 0, w / 2, d / 2, 0, 0, TURN);
    else context.roundRect(-w / 2, -d / 2, w, d, Math.min(w / 6, d / 6, 0.3));
    context.restore();
  };
  const fill = (style, down, inset) => {
    outline(down, inset);
    context.fillStyle = style;
    context.fill();
  };

  if (lift > 0.03) {
    fill("rgb(0 0 0 / 0.2)", lift * 0.7);
    fill(cssColor(color, 1, 0, 0.66), 0);
  }
  fill(cssColor(color, 1, transparency), -lift);
  if (round && lift > 0.03) fill("rgb(255 255 255 / 0.28)", -lift, 0.42);
}

export function paintBody(context, body, { x, z, pace }, { mine, zoom, now }) {
  const radius = Math.max(BODY_RADIUS, 13 / zoom);
  const hop = Math.abs(Math.sin(now / 85)) * 0.16 * pace;
  context.fillStyle = "rgb(0 0 0 / 0.28)";
  context.beginPath();
  context.ellipse(x, z + radius * 0.62, radius * 0.9, radius * 0.45, 0, 0, TURN);
  context.fill();

  const centre = z - radius * 0.25 - hop;
  context.fillStyle = mine ? "#fff" : "#10131f";
  context.beginPath();
  context.arc(x, centre, radius + 2.5 / zoom, 0, TURN);
  context.fill();
  const avatar = avatarOf(body.instance.props.owner ?? body.instance.name);
  if (avatar.naturalWidth) context.drawImage(avatar, x - radius, centre - radius, 2 * radius, 2 * radius);

  context.save();
  context.translate(x, z - radius * 1.25);
  context.scale(1 / zoom, 1 / zoom);
  const width = context.measureText(body.instance.name).width + 14;
  context.fillStyle = mine ? "#fff" : "rgb(12 14 26 / 0.75)";
  context.beginPath();
  context.roundRect(-width / 2, -27, width, 19, 10);
  context.fill();
  context.fillStyle = mine ? "#10131f" : "#fff";
  context.fillText(body.instance.name, -width / 2 + 7, -13.5);
  context.restore();
}

function avatarOf(id) {
  if (!avatars.has(id)) {
    if (avatars.size === MAX_AVATARS) avatars.delete(avatars.keys().next().value);
    avatars.set(id, Object.assign(new Image(), { src: avatarURL(id) }));
  }
  return avatars.get(id);
}
