// A text area for JSON, with its colours drawn on a layer beneath it.

import { h } from "./dom.js";

const LONGEST_COLOURED = 50_000;
const TOKEN = /("(?:[^"\\\n]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*|\btrue\b|\bfalse\b|\bnull\b)/;

const tone = (token) => (token.endsWith(":") ? "key" : token[0] === '"' ? "string" : "literal");

export function codeField(onedit) {
  const layer = h("pre", { ariaHidden: true });
  const area = h("textarea", { spellcheck: false, wrap: "off", ariaLabel: "Value, as JSON", placeholder: "No value. Type JSON to add one." });
  const element = h(".code.mono", layer, area);
  const follow = () => (layer.style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`);

  function colour() {
    const plain = element.classList.toggle("plain", area.value.length > LONGEST_COLOURED);
    layer.replaceChildren(...(plain ? [] : area.value.split(TOKEN).map((part, i) => (i % 2 ? h(`span.${tone(part)}`, part) : part))));
    follow();
  }
  area.onscroll = follow;
  area.oninput = () => {
    colour();
    onedit();
  };
  function set(text) {
    if (area.value === text) return;
    const { selectionStart, selectionEnd, scrollTop } = area;
    Object.assign(area, { value: text, selectionStart, selectionEnd, scrollTop });
    colour();
  }
  return { element, area, set };
}
