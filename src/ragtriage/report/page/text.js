// A user's text with its tables, lists, code and emphasis. Links, images and HTML stay as they were written.
// A span is a start and an end. A layer is some `spans`, and a `wrap` that dresses what they cover.

const INLINE = new RegExp([
  /(?<!`)(?<code>`{1,3})(?!`).{1,500}?(?<!`)\k<code>(?!`)/,
  /(?<![\w*])(?<strong>\*\*)(?=\S).{1,500}?(?<=\S)\*\*(?!\*)/,
  /(?<![\w*])(?<em>\*)(?=[^\s*])[^\n*]{1,500}(?<=\S)\*(?![\w*])/,
  /(?<escape>\\)(?=[|*`])./,
].map((pattern) => pattern.source).join("|"), "g");

// Spans count code points, as Python does, while JavaScript's strings count UTF-16 units.
// So patterns search `flat`, which has one unit for each letter.
function textOf(text, layout) {
  const letters = Array.from(text);
  const flat = letters.map((letter) => (letter.length > 1 ? "\ufffd" : letter)).join("");
  layout ??= between(flat, [0, flat.length], /(?:^|\n)\s*\n/g).filter(([start, end]) => start < end).map((span) => ["plain", ...span]);
  return { flat, layout, slice: ([start, end]) => letters.slice(start, end).join("") };
}

const stored = (place) => textOf(data.texts[place], data.layouts[place]);

function between(flat, [start, end], border) {
  const borders = [...flat.slice(start, end).matchAll(border)].map((found) => [start + found.index, start + found.index + found[0].length]);
  return [...borders, [end]].map(([to], n) => [n ? borders[n - 1][1] : start, to]);
}

// Each is a span and its tag. Markdown's own marks have none.
function styles(flat, [start, end]) {
  return [...flat.slice(start, end).matchAll(INLINE)].flatMap((found) => {
    const [tag, mark] = Object.entries(found.groups).find(([, mark]) => mark);
    const [from, to] = [start + found.index, start + found.index + found[0].length];
    if (tag === "escape") return [[from, from + 1]];
    const inside = [from + mark.length, to - mark.length];
    return [[from, inside[0]], [inside[1], to], [...inside, tag], ...(tag === "code" ? [] : styles(flat, inside))];
  });
}

// Cut the text at the edges of the first layer's spans, and each piece again by the layers inside it.
function dressed(text, [start, end], [layer, ...inner]) {
  if (!layer) return [text.slice([start, end])];
  const edges = layer.spans.flatMap((span) => span?.slice(0, 2) ?? []).filter((edge) => start < edge && edge < end);
  const cuts = [...new Set([start, end, ...edges])].sort((a, b) => a - b);
  return cuts.slice(1).flatMap((to, n) => {
    const nodes = dressed(text, [cuts[n], to], inner);
    const covering = layer.spans.flatMap((span, i) => (span && span[0] <= cuts[n] && to <= span[1] ? [i] : []));
    return covering.length && nodes.length ? layer.wrap(nodes, covering) : nodes;
  });
}

function prose(text, span, layers) {
  const spans = styles(text.flat, span);
  function wrap(nodes, covering) {
    const tags = covering.map((n) => spans[n][2]);
    return tags.includes(undefined) ? [] : tags.reduce((inside, tag) => make(tag, {}, inside), nodes);
  }
  return dressed(text, span, [...layers, { spans, wrap }]);
}

function cellsOf(flat, span) {
  const cells = between(flat, span, /[ \t]?(?<!\\)\|[ \t]*/g);
  return cells.filter(([start, end], n) => flat.slice(start, end).trim() || (n > 0 && n < cells.length - 1));
}

function textView(text, layers = [], layout = text.layout) {
  const view = make("div", { class: "text" });
  const items = []; // the list items that are open, the innermost last
  const whole = direction(text.flat);
  for (const [kind, start, end, ...marks] of layout) {
    const span = [start, end];
    items.length = marks.length;
    marks.forEach((mark, depth) => {
      if (!mark) return;
      const [around, tag] = [items[depth - 1] ?? view, mark === "-" ? "ul" : "ol"];
      if (around.lastChild?.localName !== tag) around.append(make(tag, { dir: whole }));
      items[depth] = around.lastChild.appendChild(make("li", tag === "ol" ? { value: mark } : {}));
    });
    const parent = items.at(-1) ?? view;
    if (kind === "header" || kind === "row") {
      if (kind === "header" || !parent.lastChild?.matches(".scrolls")) parent.append(make("div", { class: "scrolls", tabindex: 0, dir: whole }, make("table", {})));
      const cells = cellsOf(text.flat, span).map((cell) => make(kind === "row" ? "td" : "th", {}, prose(text, cell, layers)));
      parent.lastChild.firstChild.append(make("tr", {}, cells));
    } else if (kind === "code") {
      parent.append(make("pre", { dir: "ltr" }, dressed(text, span, layers)));
    } else {
      parent.append(make("p", { class: kind, dir: marks.length ? whole : direction(text.flat.slice(start, end)) }, prose(text, span, layers)));
    }
  }
  return view;
}

// Only what the span covers. A table's row comes with its header.
function excerptView(text, [from, to], layers) {
  let header = null;
  const layout = text.layout.flatMap(([kind, start, end]) => {
    if (kind !== "row") header = kind === "header" ? [kind, start, end] : null;
    if (end <= from || to <= start) return [];
    if (kind !== "row" && kind !== "header") return [[kind, Math.max(start, from), Math.min(end, to)]];
    const parts = [...(kind === "row" && header ? [header] : []), [kind, start, end]];
    header = null;
    return parts;
  });
  return textView(text, layers, layout);
}
