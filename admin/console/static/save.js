// The editor of one key. It follows the game until it is edited, and then
// sends the value with the one that it began from, so that only the change is applied.

import { ask } from "./api.js";
import { codeField } from "./code.js";
import { badge, button, confirmed, fill, h, link, notice, painter, playerIn, sentence, shown, toast } from "./dom.js";
import { historyPane } from "./history.js";
import { compact, pretty } from "./json.js";
import { holder } from "./sessions.js";

const textOf = (value) => (value === undefined ? "" : pretty(value));

// target is {kind, store, key}. onchange is called after each change that was stored.
export function saveEditor(target, onchange = () => {}) {
  const readOnly = target.kind !== "store";
  let present, base, baseText = "", turn = 0;
  const [title, facts, trouble] = [h("h3"), h(".facts"), h("div")];
  const dirty = () => code.area.value !== baseText;
  const showDirty = () => (saveButton.disabled = discardButton.disabled = !dirty());
  const code = codeField(showDirty);
  code.area.readOnly = readOnly;

  const drawTitle = painter(title, ({ name }) => [
    h("span.path", h("small", shown(target.store), " / "), h("span.mono", shown(target.key))),
    name && location.hash.startsWith("#stores") && h("a.named", { href: link("players", playerIn(target.key)) }, shown(name)),
  ]);
  const drawFacts = painter(facts, ({ session, problem }) => [
    readOnly && h("p", badge("plain", "Read only"), " Scripts change a shared store, since they hold its guards."),
    session?.here && h("p", badge("good", "Live"), " A session is open, and an edit goes straight into it."),
    session && !session.here && h("p", holder(session), " holds it: edit it in that console."),
    problem && notice("warn", "The game cannot load this, so it is shown as stored.", h("pre", problem)),
  ]);

  async function refresh(dropEdit) {
    const mine = ++turn;
    const { value, name, session, problem } = await ask("get", target);
    if (mine !== turn && !dropEdit) return;
    present = value;
    if (dropEdit || !dirty()) {
      code.set((baseText = textOf((base = value))));
      fill(trouble);
    }
    drawTitle({ name });
    drawFacts({ session, problem });
    showDirty();
    await history?.refresh();
  }

  async function store(value, from, force = false) {
    await ask("set", { ...target, value, base: compact(from), force });
    toast("Saved.");
    onchange();
  }

  async function save(force) {
    try {
      await store(code.area.value, base, force);
    } catch (error) {
      return fill(trouble, notice("bad", sentence(error.message), error.status === 409 && button("Overwrite those parts", () => save(true), "wary")));
    }
    await refresh(true);
  }

  const destroy = (action, verb, warning) => async () => {
    if (!(await confirmed([`${verb} `, shown(target.key), "?"], h("p", warning), verb))) return;
    await ask(action, target);
    toast(`${verb}d.`);
    onchange();
    await refresh(true);
  };

  const saveButton = button("Save", () => save(false), "primary");
  const discardButton = button("Discard", () => refresh(true));
  showDirty();
  code.area.onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saveButton.click();
  };
  const footer = !readOnly && h("footer", saveButton, discardButton, h("span.gap"),
    button("Remove", destroy("remove", "Remove", "Its history stays, so this can be undone."), "wary"),
    button("Erase", destroy("erase", "Erase", "This removes the value, its history, mail, purchases and linked scores for good, and ends its session."), "wary"));
  const history = readOnly ? null : historyPane(target, {
    present: () => present,
    reload: () => refresh(true),
    store: (value, from) => store(value, from).finally(() => refresh()),
  });
  const element = h(".editor", h("section.card", title, facts, code.element, trouble, footer), history?.element);
  return { element, dirty, refresh: () => refresh() };
}
