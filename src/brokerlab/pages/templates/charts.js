"use strict";

// Text reaches the page only through append(), so no name in the data can become markup.
function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "line", "path", "circle", "rect", "text"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const colour = (place) => `var(--c${place % 10})`;
const swatch = (place) => element("i", { class: "swatch", style: `background:${colour(place)}` });
// Bands take their colours from the far end, so that they differ from the lines'.
const bandColour = (place) => colour(8 - (place % 5));
// One trial of a chart of dots.
function mark(line, x, y) {
  const stroke = colour(line.colour);
  if (line.mark === "cross") return element("path", { d: `M${x - 3.5} ${y - 3.5}l7 7m0-7l-7 7`, stroke, "stroke-width": 1.75 });
  return element("circle", { cx: x, cy: y, r: 3.5, stroke, fill: line.mark === "ring" ? "none" : stroke, opacity: 0.8 });
}
const key = (line, place) => line.mark ? element("svg", { width: 10, height: 10 }, mark(line, 5, 5)) : swatch(place);
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });

function roundTicks(top, about) {
  const power = 10 ** Math.floor(Math.log10(top / about));
  const step = power * [1, 2, 5, 10].find((times) => power * times * about >= top * 0.999);
  return Array.from({ length: Math.ceil(top / step - 1e-9) + 1 }, (_, place) => place * step);
}

// The ticks of the vertical axis, and where a value lies on it from 0 to 1.
function verticalScale(chart, height) {
  const of = (field) => chart.lines.flatMap((line) => line[field] ?? []).filter((value) => value !== null);
  const values = [...of("y"), ...(chart.bound ? [chart.bound.y] : [])];
  const most = Math.max(0, ...values) || 1;
  if (!chart.log) {
    const ticks = roundTicks(Math.min(Math.max(most, ...of("high")), most * 1.4), height > 150 ? 5 : 3);
    return { ticks, share: (value) => Math.min(1, value / ticks.at(-1)) };
  }
  const low = Math.floor(Math.log10(Math.min(most, ...values.filter((value) => value > 0))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(most)));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, place) => 10 ** (low + place)),
    share: (value) => Math.max(0, (Math.log10(value) - low) / (high - low)),
  };
}

function horizontalScale(chart, width) {
  if (chart.dots) {
    const most = Math.max(...chart.x), [start, end] = chart.counted ? [0.5, most + 0.5] : [0, most * 1.02];
    const ticks = roundTicks(most, Math.min(chart.counted ? most : Infinity, width / 70)).filter((x) => start <= x && x <= end);
    return { xs: chart.x, ticks: ticks.map((x) => [x, brief.format(x)]), labels: chart.labels, start, end };
  }
  if (chart.x) return { xs: chart.x, ticks: chart.ticks, labels: chart.labels, start: chart.x[0], end: chart.x.at(-1) };
  const length = Math.max(...chart.lines.map((line) => line.y.length));
  const xs = Array.from({ length }, (_, place) => (place + 1) * chart.step);
  const start = length > 1 ? xs[0] : 0, end = xs.at(-1);
  const ticks = roundTicks(end, Math.min(end, width / 70)).filter((x) => start <= x && x <= end);
  return { xs, start, end, ticks: ticks.map((x) => [x, `${x} s`]), labels: xs.map((x) => `${x} s`) };
}

function draw(canvas, chart) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const left = 44, right = width - 18, top = 10, bottom = height - (chart.axis ? 36 : 22);
  const inset = chart.wide ? 20 : 0;
  const vertical = verticalScale(chart, height), { xs, ticks, labels, start, end } = horizontalScale(chart, width);
  const X = (x) => left + inset + ((x - start) / (end - start)) * (right - left - 2 * inset);
  const Y = (y) => bottom - vertical.share(y) * (bottom - top);
  const svg = element("svg", { width, height, role: "img", "aria-label": chart.title });

  // A step's value is drawn at its end, so a time lies half a step further on.
  const when = (time) => X(Math.min(end, Math.max(start, time + chart.step / 2)));
  (chart.bands ?? []).forEach(({ spans }, place) => {
    for (const [from, until] of spans) {
      const shape = { x: when(from), y: top, width: Math.max(2, when(until) - when(from)), height: bottom - top };
      svg.append(element("rect", { class: "band", fill: bandColour(place), ...shape }));
    }
  });
  for (const tick of vertical.ticks) {
    svg.append(
      element("line", { class: "grid", x1: left, x2: right, y1: Y(tick), y2: Y(tick) }),
      element("text", { x: left - 6, y: Y(tick) + 4, "text-anchor": "end" }, brief.format(tick)),
    );
  }
  let taken = -Infinity;
  for (const [x, label] of ticks) {
    const half = label.length * 3.3 + 3;
    if (X(x) - half < taken) continue;
    taken = X(x) + half;
    svg.append(element("text", { x: X(x), y: bottom + 16, "text-anchor": "middle" }, label));
  }
  if (chart.axis) svg.append(element("text", { x: (left + right) / 2, y: height - 5, "text-anchor": "middle" }, chart.axis));

  if (chart.bound) svg.append(element("line", { class: "bound", x1: left, x2: right, y1: Y(chart.bound.y), y2: Y(chart.bound.y) }));

  for (const x of chart.rules?.x ?? []) svg.append(element("line", { class: "rule", x1: X(x), x2: X(x), y1: top, y2: bottom }));

  chart.lines.forEach((line, place) => {
    if (chart.dots) return svg.append(...line.y.flatMap((y, at) => (y === null ? [] : mark(line, X(xs[at]), Y(y)))));
    let d = "";
    line.y.forEach((y, at) => {
      if (y === null) return;
      const joined = (line.y[at - 1] ?? null) !== null, alone = !joined && (line.y[at + 1] ?? null) === null;
      d += `${joined ? "L" : "M"}${X(xs[at])} ${Y(y)}`;
      if (line.low || alone) svg.append(element("circle", { cx: X(xs[at]), cy: Y(y), r: 3, fill: colour(place) }));
      if ((line.low?.[at] ?? null) === null) return;
      const whisker = `M${X(xs[at]) - 3} ${Y(line.low[at])}h6h-3V${Y(line.high[at])}h-3h6`;
      svg.append(element("path", { d: whisker, stroke: colour(place), opacity: 0.55 }));
    });
    svg.append(element("path", { d, stroke: colour(place) }));
  });

  const cursor = element("line", { class: "cursor", y1: top, y2: bottom });
  const tip = element("div", { class: "tip" });
  canvas.onpointermove = (event) => {
    const box = canvas.getBoundingClientRect();
    const above = (at) => Y(chart.lines.find((line) => line.y[at] !== null).y[at]) - (event.clientY - box.top);
    const distances = xs.map((x, at) => Math.hypot(X(x) - (event.clientX - box.left), chart.dots ? above(at) : 0));
    const at = distances.indexOf(Math.min(...distances)), x = X(xs[at]);
    const readings = chart.lines.flatMap((line, place) => (line.y[at] ?? null) === null ? []
      : element("div", {}, key(line, place), `${line.name}: `, element("b", {}, exact.format(line.y[at]))));
    cursor.setAttribute("x1", x);
    cursor.setAttribute("x2", x);
    tip.replaceChildren(element("b", {}, labels[at]), ...readings);
    tip.style.cssText = x > width / 2 ? `right:${width - x + 10}px` : `left:${x + 10}px`;
    svg.append(cursor);
    canvas.append(tip);
  };
  canvas.onpointerleave = () => [cursor, tip].forEach((node) => node.remove());
  canvas.replaceChildren(svg);
}

// Charts are drawn at their real size, and again when it changes, so that their text never shrinks.
const chartOf = new WeakMap();
const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.clientWidth) draw(target, chartOf.get(target));
});

function figure(chart) {
  const canvas = element("div", { class: "canvas" });
  chartOf.set(canvas, chart);
  sizes.observe(canvas);
  const names = chart.lines.flatMap((line, place) => line.y.length ? element("span", {}, key(line, place), line.name) : []);
  if (chart.bound) names.push(element("span", {}, element("i", { class: "swatch bound" }), chart.bound.name));
  if (chart.rules?.x.length) names.push(element("span", {}, element("i", { class: "swatch rule" }), chart.rules.name));
  (chart.bands ?? []).forEach(({ name }, place) => {
    names.push(element("span", {}, element("i", { class: "swatch band", style: `background:${bandColour(place)}` }), name));
  });
  return element(
    "figure",
    { class: chart.wide ? "wide" : "" },
    element("figcaption", {}, `${chart.title} `, element("small", {}, chart.unit)),
    canvas,
    element("div", { class: "legend" }, ...(chart.wide && names.length < 2 ? [] : names)),
  );
}
