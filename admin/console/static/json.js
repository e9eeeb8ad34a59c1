// Stored values: as text, and the differences between two of them.

const isTable = (v) => typeof v === "object" && v !== null;
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const entries = (v) => Object.entries(v).sort(([a], [b]) => naturally(a, b) || (a < b ? -1 : 1));

// Bytes that are not UTF-8 come out as \udcXX, and what would be invisible as an escape too.
const quote = (text) => JSON.stringify(text).replace(/[\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g,
  (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

// Returns a value on one line. Unlike JSON.stringify it keeps -0, and sorts keys.
export function compact(v) {
  if (Array.isArray(v)) return `[${v.map(compact).join(", ")}]`;
  if (isTable(v)) return `{${entries(v).map(([key, field]) => `${quote(key)}: ${compact(field)}`).join(", ")}}`;
  return typeof v === "string" ? quote(v) : Object.is(v, -0) ? "-0" : String(v ?? null);
}

// Returns a value laid out for editing.
export function pretty(v, indent = "") {
  if (!isTable(v) || Object.keys(v).length === 0) return compact(v);
  if (indent && Object.keys(v).length < 12 && !Object.values(v).some(isTable) && compact(v).length <= 48) return compact(v);
  const inner = indent + "  ";
  const parts = Array.isArray(v) ? v.map((item) => pretty(item, inner)) : entries(v).map(([key, field]) => `${quote(key)}: ${pretty(field, inner)}`);
  const [open, close] = Array.isArray(v) ? "[]" : "{}";
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}

// Spells a path as a script would.
export const pathName = (path) => path.map((step, i) =>
  typeof step === "number" ? `[${step + 1}]` : /^[A-Za-z_]\w*$/.test(step) ? (i ? "." : "") + step : `[${quote(step)}]`).join("") || "the value";

const field = (v, key) => (Object.hasOwn(v, key) ? v[key] : undefined);
const isList = (v) => Array.isArray(v) || (isTable(v) && Object.keys(v).length === 0);
const isMap = (v) => isTable(v) && !Array.isArray(v);

// Returns {path, was, now} for each part that differs, where undefined is absent. Paths
// are positions in now. With item set, it is an item that a list has gained or lost.
export function differences(was, now, path = []) {
  if (isMap(was) && isMap(now)) {
    return entries({ ...was, ...now }).flatMap(([key]) => differences(field(was, key), field(now, key), [...path, key]));
  }
  if (compact(was) === compact(now)) return [];
  const items = isList(was) && isList(now) ? listDifferences(Object.values(was), Object.values(now), path) : [];
  return items.length ? items : [{ path, was, now }];
}

// Items are matched by content, so that losing one does not look like a change to all after it.
function listDifferences(was, now, path) {
  const [lost, gained] = [unmatched(was, now), new Set(unmatched(now, was))];
  const found = lost.flatMap((i) => was.length === now.length && isTable(was[i]) && isTable(now[i]) && gained.delete(i)
    ? differences(was[i], now[i], [...path, i])
    : [{ path: [...path, i], was: was[i], item: true }]);
  return [...found, ...[...gained].map((i) => ({ path: [...path, i], now: now[i], item: true }))];
}

// Returns the indexes of the items that have no match in others.
function unmatched(items, others) {
  const spare = new Map();
  for (const text of others.map(compact)) spare.set(text, (spare.get(text) ?? 0) + 1);
  return items.map(compact).flatMap((text, i) => (spare.set(text, (spare.get(text) ?? 0) - 1).get(text) < 0 ? [i] : []));
}

// Returns a copy of now with one difference undone. A lost item goes last, so that none moves.
export function undone(now, { path, was, item }) {
  if (path.length === 0) return was;
  const [step, ...rest] = path;
  if (item && rest.length === 0) return was === undefined ? now.toSpliced(step, 1) : [...Object.values(now), was];
  const part = undone(field(now, step), { path: rest, was, item });
  if (Array.isArray(now)) return now.with(step, part);
  const { [step]: _, ...others } = now;
  return part === undefined ? others : { ...others, [step]: part };
}
