// A client for moudserver's player protocol. It has no dependencies.
//
//   const game = new Client("http://127.0.0.1:7777");
//   game.on("snapshot", async () => console.log(await game.invoke(game.world.find("buy"), "boots")));

const VERSION = 1;
const PING_MS = 5000;
const MAX_MISSED_PINGS = 3;

/** One node of the replicated tree. `props` holds what differs from the defaults. */
export class Instance {
  parent = null;
  children = new Set();
  props = Object.create(null);

  constructor(id, className) {
    this.id = id;
    this.className = className;
  }

  get name() {
    return this.props.name ?? this.className;
  }

  /** Returns the first descendant with this name, or null. */
  find(name) {
    for (const instance of this.descendants()) if (instance.name === name) return instance;
    return null;
  }

  *descendants() {
    for (const child of this.children) {
      yield child;
      yield* child.descendants();
    }
  }

  toJSON() {
    return { $instance: this.id };
  }
}

class Tree {
  world = new Instance(1, "Spatial");
  byId = new Map([[1, this.world]]);

  constructor() {
    this.world.props.name = "World";
  }

  apply(ops) {
    // A property may name an instance that is added later in the same frame.
    for (const [op, id, , className] of ops) if (op === "add") this.byId.set(id, new Instance(id, className));
    for (const [op, id, ...rest] of ops) {
      const instance = this.byId.get(id);
      if (!instance) continue;
      if (op === "add" || op === "move") this.#attach(instance, this.byId.get(rest[0]));
      if (op === "add" || op === "set") Object.assign(instance.props, this.resolve(rest.at(-1)));
      if (op === "del") {
        this.#attach(instance, null);
        for (const gone of [instance, ...instance.descendants()]) this.byId.delete(gone.id);
      }
    }
  }

  /** Replaces each {$instance} in a decoded value with the Instance, or null. */
  resolve(value) {
    if (value === null || typeof value !== "object") return value;
    if ("$instance" in value) return this.byId.get(value.$instance) ?? null;
    for (const key of Object.keys(value)) value[key] = this.resolve(value[key]);
    return value;
  }

  #attach(instance, parent) {
    instance.parent?.children.delete(instance);
    instance.parent = parent;
    parent?.children.add(instance);
  }
}

/**
 * A connection to a game, which reconnects by itself until it is kicked or closed.
 *
 * Options: `name` for a guest; `jwt`, text or an async function that returns it; and `guest`, an
 * object whose `token` the client reads and writes, to keep the token somewhere of your own.
 *
 * Events: "status"(status, reason), "snapshot"(), "patch"(ops), "fire"(remote, ...args), "latency"(ms).
 */
export class Client {
  /** "connecting", "playing", "reconnecting", "teleporting", "kicked" or "closed". */
  status = "connecting";
  /** The latest welcome frame: id, name, world. */
  player = null;

  #home;
  #options;
  #tree = new Tree();
  #listeners = new Map();
  #calls = new Map();
  #nextCall = 1;
  #guests = new Map();
  #socket = null;
  #attempt = null;
  #failures = 0;
  #timer = 0;
  #pings = [];

  constructor(url, options = {}) {
    this.#home = url;
    this.#options = { ...options };
    this.#connect(url);
  }

  get world() {
    return this.#tree.world;
  }

  /** Calls fn on each event of a type, and returns a function that stops that. */
  on(type, fn) {
    if (!this.#listeners.has(type)) this.#listeners.set(type, new Set());
    this.#listeners.get(type).add(fn);
    return () => this.#listeners.get(type).delete(fn);
  }

  // These four return false, and send nothing, unless the status is "playing" and the instance is in
  // the present tree.
  fire(remote, ...args) {
    return this.#sendTo(remote, { t: "fire", args });
  }

  click(button) {
    return this.#sendTo(button, { t: "click" });
  }

  submit(box, text) {
    return this.#sendTo(box, { t: "submit", text });
  }

  move(x, z) {
    return this.#send({ t: "move", x, z });
  }

  /** Resolves to the array of values that a RemoteFunction returns. */
  invoke(remote, ...args) {
    return new Promise((resolve, reject) => {
      const call = this.#nextCall++;
      if (this.#sendTo(remote, { t: "invoke", call, args })) this.#calls.set(call, { resolve, reject });
      else reject(new Error(this.status === "playing" ? "the remote is gone" : "not connected"));
    });
  }

  /** Connects again, also after a kick. A guest may take a new name. */
  reconnect(name = this.#options.name) {
    this.#options.name = name;
    this.#disconnect("connecting");
    this.#connect(this.#home);
  }

  close() {
    this.#disconnect("closed");
  }

  async #connect(url, ticket) {
    const attempt = (this.#attempt = {});
    try {
      const { guest, ...credentials } = ticket ? { ticket } : await this.#credentials();
      if (attempt !== this.#attempt) return;
      const socket = (this.#socket = new WebSocket(endpoint(url, "ws").replace(/^http/, "ws")));
      socket.onopen = () => socket.send(JSON.stringify({ t: "hello", v: VERSION, ...credentials }));
      socket.onmessage = ({ data }) => this.#receive(JSON.parse(data), guest);
      socket.onclose = () => this.#retry();
    } catch (error) {
      if (attempt === this.#attempt) this.#retry(error.message);
    }
  }

  async #credentials() {
    const { name, jwt } = this.#options;
    if (jwt) return { jwt: typeof jwt === "function" ? await jwt() : jwt };
    let { guest } = this.#options;
    if (!guest) {
      const response = await fetch(endpoint(this.#home, "info"), { signal: AbortSignal.timeout(PING_MS) });
      const { realm } = await response.json();
      if (!this.#guests.has(realm)) this.#guests.set(realm, claimGuest(realm));
      guest = await this.#guests.get(realm);
    }
    return { guest, name, token: guest.token };
  }

  #receive(frame, guest) {
    switch (frame.t) {
      case "welcome":
        if (guest && frame.token) guest.token = frame.token;
        this.player = frame;
        this.#failures = 0;
        this.#tree = new Tree();
        this.#setStatus("playing");
        return this.#ping();
      case "snapshot":
        this.#tree = new Tree();
        this.#tree.apply(frame.ops);
        return this.#emit("snapshot");
      case "patch":
        this.#tree.apply(frame.ops);
        return this.#emit("patch", frame.ops);
      case "fire":
        return this.#emit("fire", this.#tree.byId.get(frame.id) ?? null, ...this.#tree.resolve(frame.args));
      case "result": {
        const call = this.#calls.get(frame.call);
        this.#calls.delete(frame.call);
        return "error" in frame ? call?.reject(new Error(frame.error)) : call?.resolve(this.#tree.resolve(frame.values));
      }
      case "pong":
        return this.#emit("latency", performance.now() - this.#pings.shift());
      case "kick":
        return this.#disconnect("kicked", frame.reason);
      case "teleport":
        this.#disconnect("teleporting");
        return this.#connect(frame.url, frame.ticket);
    }
  }

  // A browser does not notice a network that has gone quiet, so the client pings.
  #ping() {
    if (this.#pings.length === MAX_MISSED_PINGS) return this.#retry();
    if (!this.#send({ t: "ping" })) return;
    this.#pings.push(performance.now());
    this.#timer = setTimeout(() => this.#ping(), PING_MS);
  }

  #retry(reason) {
    const longest = Math.min(250 * 1.6 ** this.#failures++, 5000);
    this.#disconnect("reconnecting", reason);
    if (this.status === "reconnecting") this.#timer = setTimeout(() => this.#connect(this.#home), longest * (0.5 + Math.random() / 2));
  }

  #disconnect(status, reason) {
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = this.#attempt = null;
    this.#pings = [];
    clearTimeout(this.#timer);
    for (const call of this.#calls.values()) call.reject(new Error("the connection closed before the answer came"));
    this.#calls.clear();
    this.#setStatus(status, reason);
  }

  // Another server would take an id from an earlier tree for a forged one, or for something else.
  #sendTo(instance, frame) {
    return this.#tree.byId.get(instance.id) === instance && this.#send({ ...frame, id: instance.id });
  }

  #send(frame) {
    if (this.status === "playing") this.#socket.send(JSON.stringify(frame));
    return this.status === "playing";
  }

  #setStatus(status, reason = "") {
    this.status = status;
    this.#emit("status", status, reason);
  }

  #emit(type, ...args) {
    for (const fn of this.#listeners.get(type) ?? []) fn(...args);
  }
}

function endpoint(base, name) {
  const url = new URL(base);
  return `${url.protocol.replace(/^ws/, "http")}//${url.host}${url.pathname.replace(/\/$/, "")}/${name}`;
}

// A browser keeps a pool of guests for each world, and a tab holds one of them while it is open.
// So two tabs are two players, a refreshed tab gets its own back, and after the browser has been
// closed the first tab is the first guest again.
async function claimGuest(realm) {
  const pool = `moud:${realm}`;
  let slot;
  try {
    slot = sessionStorage.getItem(pool);
  } catch {
    return {}; // no storage: the guest lasts as long as the client
  }
  if (slot === null || !(await takeLock(`${pool}:${slot}`, true))) {
    for (slot = 0; !(await takeLock(`${pool}:${slot}`, false)); ) slot++;
  }
  sessionStorage.setItem(pool, slot);
  const key = `${pool}:${slot}`;
  return {
    get token() {
      return localStorage.getItem(key) ?? undefined;
    },
    set token(token) {
      localStorage.setItem(key, token);
    },
  };
}

// Takes a lock for the life of the page. A refreshed page waits for it, since the page before may
// not have released it yet.
function takeLock(name, wait) {
  if (!navigator.locks) return lockByBroadcast(name);
  return new Promise((resolve) => {
    const keep = (lock) => (resolve(lock !== null), lock && new Promise(() => {}));
    navigator.locks.request(name, wait ? { signal: AbortSignal.timeout(1500) } : { ifAvailable: true }, keep).catch(() => resolve(false));
  });
}

// Browsers give no locks to plain HTTP beyond loopback, such as a phone on the same network.
async function lockByBroadcast(name) {
  const channel = new BroadcastChannel(name);
  const free = await new Promise((resolve) => {
    channel.onmessage = () => resolve(false);
    channel.postMessage("anyone?");
    setTimeout(resolve, 300, true);
  });
  if (free) channel.onmessage = ({ data }) => data === "anyone?" && channel.postMessage("held");
  else channel.close();
  return free;
}
