// A chart of durations: a bar for each second, solid up to the mean and pale up to the longest.

import { count, fill, h } from "./dom.js";

const duration = (ms) => (ms >= 1000 ? `${+(ms / 1000).toPrecision(3)} s` : `${+ms.toPrecision(3)} ms`);

function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return [1, 2, 4, 6, 10].find((step) => step * power >= n) * power;
}

export function chart(title, noun, tone, quiet) {
  const [figures, scale, bars] = [h(".figures"), h(".scale"), h(".bars")];
  const hint = h("p.empty", quiet);
  const axis = h(".axis", h("span", "2 min ago"), h("span", "1 min"), h("span", "now"));
  const element = h(`section.card.chart.${tone}`, h("h3", title, figures), h(".plot", scale, bars, hint, axis));

  function draw(points) {
    const total = points.reduce((sum, p) => sum + p.count, 0);
    const mean = points.reduce((sum, p) => sum + p.mean * p.count, 0) / total;
    const longest = Math.max(...points.map((p) => p.max));
    const top = roundUp(Math.max(longest, 0.1));
    hint.hidden = total > 0;
    fill(figures, total > 0 && [h("span.mean", "mean ", h("b", duration(mean))), h("span.max", "longest ", h("b", duration(longest)))]);
    fill(scale, [top, top / 2, 0].map((ms) => h("span", duration(ms))));
    points.forEach((p, i) => {
      const bar = bars.children[i] ?? bars.appendChild(h("i"));
      bar.style.setProperty("--max", p.count ? `max(2px, ${(100 * p.max) / top}%)` : "0%");
      bar.style.setProperty("--mean", p.count ? `max(2px, ${(100 * p.mean) / top}%)` : "0%");
      bar.title = p.count ? `${count(p.count, noun)}: mean ${duration(p.mean)}, longest ${duration(p.max)}` : "";
    });
  }
  return { element, draw };
}
