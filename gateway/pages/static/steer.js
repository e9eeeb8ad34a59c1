// Turns keys, and a stick that appears under a finger or the mouse, into a direction.

const KEYS = {
  KeyW: [0, -1], ArrowUp: [0, -1], KeyS: [0, 1], ArrowDown: [0, 1],
  KeyA: [-1, 0], ArrowLeft: [-1, 0], KeyD: [1, 0], ArrowRight: [1, 0],
};
const STICK_PX = 44;
const DEAD_ZONE = 0.2;
const SEND_MS = 50;

/** Sends the player's direction whenever it changes, and calls onMove when that is not a stop. */
export function steer(client, surface, stick, onMove) {
  const held = new Set();
  let drag = null;
  let sent = "0,0";
  let timer = 0;

  function send() {
    clearTimeout(timer);
    timer = 0;
    const keys = [...held].reduce(([x, z], code) => [x + KEYS[code][0], z + KEYS[code][1]], [0, 0]);
    const direction = drag?.direction ?? keys.map(Math.sign);
    if (String(direction) === sent || !client.move(...direction)) return;
    sent = String(direction);
    if (sent !== "0,0") onMove();
  }

  function release() {
    drag = null;
    stick.hidden = true;
    send();
  }

  addEventListener("keydown", (event) => {
    if (!(event.code in KEYS) || event.target.closest?.("input, textarea, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    held.add(event.code);
    send();
  });
  addEventListener("keyup", (event) => held.delete(event.code) && send());
  addEventListener("blur", () => {
    held.clear();
    release();
  });

  surface.onpointerdown = (event) => {
    if (drag || event.button !== 0 || event.target.closest("button, input, textarea")) return;
    drag = { id: event.pointerId, x: event.clientX, y: event.clientY };
    surface.setPointerCapture(event.pointerId);
    stick.style.translate = `${drag.x}px ${drag.y}px`;
    stick.firstElementChild.style.translate = "";
  };
  surface.onpointermove = (event) => {
    if (event.pointerId !== drag?.id) return;
    const pull = [event.clientX - drag.x, event.clientY - drag.y];
    const [x, z] = pull.map((side) => side / Math.max(Math.hypot(...pull), STICK_PX));
    drag.direction = Math.hypot(x, z) < DEAD_ZONE ? [0, 0] : [x, z].map((side) => Math.round(side * 50) / 50);
    stick.hidden = false;
    stick.firstElementChild.style.translate = `${x * STICK_PX}px ${z * STICK_PX}px`;
    timer ||= setTimeout(send, SEND_MS);
  };
  surface.onpointerup = surface.onpointercancel = (event) => event.pointerId === drag?.id && release();

  // A new body stands still, whatever is being held.
  client.on("snapshot", () => {
    sent = "0,0";
    send();
  });
}
