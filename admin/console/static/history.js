// The versions of a save, each compared with what it holds now.

import { ask } from "./api.js";
import { ago, button, confirmed, count, empty, fill, h, moment, notice, painter, reporting, shown, toast } from "./dom.js";
import { compact, differences, pathName, undone } from "./json.js";

const MAX_SHOWN = 200;
const clipped = (v) => compact(v).replace(/^(.{300}).+/su, "$1…");

// target names the save. editor has present(), store(value, base), and reload(), which drops an edit.
export function historyPane(target, editor) {
  const [list, changes, purchases] = [h(".versions"), h(".scroll"), h("div")];
  let versions = [], chosen, old, pinned = false;

  const drawList = painter(list, ({ rows, current }) => rows.map(({ version, at, age }) => {
    const onclick = reporting(() => ((pinned = true), choose(version)));
    return h("button", { value: version, title: moment(at), ariaPressed: version === current, onclick }, h("b", `Version ${version}`), h("small", age));
  }));

  // A button acts on the value that it was drawn from, which is then the base of the change.
  function change(difference, now) {
    const { path, was, item } = difference;
    const label = was === undefined ? "Take away" : difference.now === undefined ? "Put back" : "Revert";
    const undo = () => ((pinned = true), editor.store(compact(undone(now, difference)), now));
    return h(".change",
      h(".mono", h("b", pathName(item ? path.slice(0, -1) : path)),
        was !== undefined && h("del", clipped(was)), difference.now !== undefined && h("ins", clipped(difference.now))),
      (path.length > 0 || was !== undefined) && button(label, undo));
  }

  const drawChanges = painter(changes, ({ version }) => {
    if (!version) return empty("No versions yet. One is kept when a session ends, and before a change made here.");
    const now = editor.present(), found = differences(old, now);
    if (found.length === 0) return empty(`Version ${version} is the same as the present value.`);
    return [
      h(".summary", h("span", `${count(found.length, "change")} since version ${version}`), button("Restore all", restore, "wary")),
      found.slice(0, MAX_SHOWN).map((difference) => change(difference, now)),
      found.length > MAX_SHOWN && empty(`Only the first ${MAX_SHOWN} are shown.`),
    ];
  });

  function draw() {
    drawList({ current: chosen, rows: versions.map((v) => ({ ...v, age: ago(v.at) })) });
    drawChanges({ version: chosen, now: compact(editor.present()) });
  }

  async function choose(version) {
    old = version && (await ask("get", { ...target, version })).value;
    chosen = version;
    draw();
  }

  async function restore() {
    const version = chosen;
    const warning = h("p", "It replaces the whole save, with all that the player has done since. The present value is kept as a version.");
    if (!(await confirmed(`Restore version ${version}?`, warning, "Restore"))) return;
    const { purchasesSince } = await ask("restore", { ...target, version });
    toast(`Restored version ${version}.`);
    fill(purchases, purchasesSince.length > 0 &&
      notice("warn", "Paid for since that version, and not granted again:", h("pre", purchasesSince.map((id) => [shown(id), "\n"]))));
    pinned = true;
    await editor.reload();
  }

  async function refresh() {
    versions = (await ask("versions", target)).reverse();
    pinned &&= versions.some((v) => v.version === chosen);
    if (!pinned && chosen !== versions[0]?.version) await choose(versions[0]?.version);
    draw();
  }
  return { element: h("section.card.history", h("h3", "History"), list, purchases, changes), refresh };
}
