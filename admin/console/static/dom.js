// Building blocks of the page. Strings only ever become text nodes.

// h("a.chip.primary", {href}, children...) makes an element. The properties may be left out.
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

// Replaces an element's children. Those that are false, null or undefined are skipped.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child !== false && child != null));
  return element;
}

// Returns a function that redraws an element only for new data, so that a
// refresh disturbs neither a click nor a selection.
export function painter(element, draw) {
  let last;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== last) fill(element, draw(data));
    last = text;
  };
}

// Wraps an async function so that only the newest call's result is used.
export function latest(fetch, use) {
  let turn = 0;
  return async () => {
    const mine = ++turn;
    const result = await fetch();
    if (mine === turn) use(result);
  };
}

// Keys may hold any bytes. A link carries them as JSON does, and so does the screen.
const escaped = (text) => JSON.stringify(text).slice(1, -1);
export const link = (...parts) => "#" + parts.map((part) => encodeURIComponent(escaped(part))).join("/");
export const route = () => location.hash.slice(1).split("/").map((part) => JSON.parse(`"${decodeURIComponent(part)}"`));
export const shown = (text) => h("bdi", text.replace(/[\p{Cs}\p{Cc}]/gu, escaped));

export const playerIn = (key) => key.match(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/)?.[0];
export const avatar = (id) => h("img.avatar", { src: `avatars/${id}`, alt: "" });
export const person = (id, name, below) => h(".person", avatar(id), h("div", h("strong", shown(name)), below && h("small.mono", shown(below))));
export const owner = ({ key, name }) => (name ? person(playerIn(key), name, key) : h("span.mono", shown(key)));

export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const empty = (text) => h("p.empty", text);
export const heading = (title, ...rest) => h("header.heading", h("h2", title), rest);
export const card = (title, ...body) => h("section.card", h("h3", title), body);
export const notice = (tone, title, ...rest) => h(`.notice.${tone}`, h("strong", title), rest);
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export const table = (titles, rows) =>
  h("table", h("thead", h("tr", titles.map((title) => h("th", title)))), h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))));

export const moment = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function ago(at) {
  const minutes = Math.floor((Date.now() - new Date(at)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export function toast(text, tone = "good") {
  const element = h(`.toast.${tone}`, { onclick: () => element.remove() }, sentence(text));
  document.querySelector("#toasts").replaceChildren(element);
  setTimeout(() => element.remove(), tone === "good" ? 3500 : 10000);
}

// Wraps a handler so that its failure is shown.
export const reporting = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    toast(error.message, "bad");
  }
};

// A button that takes no second click until its action is over.
export function button(label, action, tone = "plain") {
  let busy = false;
  const onclick = async () => {
    if (busy) return;
    busy = true;
    document.querySelector("#toasts").replaceChildren(); // it was about an earlier action
    await reporting(action)();
    busy = false;
  };
  return h(`button.button.${tone}`, { type: "button", name: label, onclick }, label);
}

export function searchBox(placeholder, onchange, value = "") {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(reporting(onchange), 150);
  };
  return h("input.field", { type: "search", placeholder, ariaLabel: placeholder, spellcheck: false, value, oninput });
}

export function tabs(choices, onpick) {
  const buttons = Object.entries(choices).map(([value, label], i) => {
    const onclick = reporting(() => {
      for (const other of buttons) other.ariaPressed = other.value === value;
      return onpick(value);
    });
    return h("button", { value, onclick, ariaPressed: i === 0 }, label);
  });
  return h(".tabs", buttons);
}

export const labelled = (label, control) => h("label", label, control);

// Asks before an action. Resolves to the values of the named fields, or to null if cancelled.
export function confirmed(title, body, verb, tone = "danger") {
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", { method: "dialog" }, h("h3", title), body, h("footer", cancel, h(`button.button.${tone}`, { value: "yes" }, verb)));
  const dialog = h("dialog", form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
    };
  });
}
