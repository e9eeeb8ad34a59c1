// The table of players and their leaderstats.

import { avatarURL } from "./props.js";

const BLANKS = { NumberValue: 0, StringValue: "", BoolValue: false };
const MAX_ROWS = 12;
const MAX_COLUMNS = 4;
const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

/** Lists everyone who has a body or leaderstats, best first, and returns how many they are. */
export function drawRoster(table, { bodies, stats }, myId) {
  const players = new Map();
  for (const { name, props } of bodies.map((body) => body.instance)) {
    if (props.owner) players.set(props.owner, { id: props.owner, name, values: [] });
  }
  for (const { name, props, children } of stats) {
    const shown = [...children].filter((child) => child.className in BLANKS);
    players.set(props.owner, { id: props.owner, name, values: shown.map((child) => [child.name, child.props.value ?? BLANKS[child.className]]) });
  }
  const score = ({ values }) => values.find(([, value]) => typeof value === "number")?.[1] ?? -Number.MAX_VALUE;
  const rows = [...players.values()].sort((a, b) => score(b) - score(a)).filter(({ id }, place) => place < MAX_ROWS || id === myId);

  const text = JSON.stringify([rows, myId]);
  if (table.drawn !== text) fill(table, rows, myId);
  table.drawn = text;
  return players.size;
}

function fill(table, rows, myId) {
  const columns = [...new Set(rows.flatMap(({ values }) => values.map(([name]) => name)))].slice(0, MAX_COLUMNS);
  const pictures = new Map([...table.querySelectorAll("img")].map((img) => [img.dataset.id, img]));
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const title of ["Player", ...columns]) head.insertCell().textContent = title;
  const body = table.createTBody();
  for (const { id, name, values } of rows) {
    const row = body.insertRow();
    row.classList.toggle("mine", id === myId);
    const picture = pictures.get(id) ?? Object.assign(new Image(), { src: avatarURL(id), alt: "" });
    picture.dataset.id = id;
    row.insertCell().append(picture, name);
    for (const column of columns) row.insertCell().textContent = show(values.find(([name]) => name === column)?.[1]);
  }
}

function show(value = "") {
  if (typeof value === "boolean") return value ? "✓" : "–";
  return typeof value === "number" ? numbers.format(value) : value;
}
