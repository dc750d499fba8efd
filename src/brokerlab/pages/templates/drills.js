// The marks lie over the plot, whose margins are those of draw().
function marked(chart, marks) {
  const drawn = figure(chart), canvas = drawn.querySelector(".canvas");
  const start = chart.x[0], span = chart.x.at(-1) - start;
  const lines = marks.map((mark, place) => {
    const share = Math.min(1, Math.max(0, (mark.at - start) / span));
    const name = marks.length > 8 ? "" : mark.action.replace("_", " ");
    const style = `left:${100 * share}%;padding-top:${(place % 3) * 12}px`;
    return element("span", { class: `mark ${mark.action}`, style }, name);
  });
  const holder = element("div", { class: "marked" }, element("div", { class: "marks" }, ...lines));
  canvas.replaceWith(holder);
  holder.append(canvas);
  return drawn;
}

for (const holder of document.querySelectorAll(".charts")) {
  const { charts, marks } = JSON.parse(holder.querySelector("script").textContent);
  holder.replaceChildren(...charts.map((chart) => marked(chart, marks)));
}
