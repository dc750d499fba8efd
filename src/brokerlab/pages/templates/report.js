const DRAWN_AT_ONCE = 20;

function fill(holder) {
  const data = holder.querySelector("script");
  if (data) holder.replaceChildren(...JSON.parse(data.textContent).map(figure));
}

// A long report draws its later charts as they come near.
const nearing = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => fill(entry.target)),
  { rootMargin: "1500px" },
);
const holders = document.querySelectorAll(".charts");
holders.forEach((holder, place) => (place < DRAWN_AT_ONCE ? fill(holder) : nearing.observe(holder)));

addEventListener("beforeprint", () => {
  holders.forEach(fill);
  for (const canvas of document.querySelectorAll(".canvas")) draw(canvas, chartOf.get(canvas));
});

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function table({ head, rows }, attributes = {}) {
  const line = (tag) => (cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const heading = head ? [element("thead", {}, line("th")(head))] : [];
  const body = element("tbody", {}, ...rows.map(line("td")));
  return element("div", { class: "scroll" }, element("table", attributes, ...heading, body));
}

function detailsOf(point) {
  const grid = (charts) => element("div", { class: "charts small" }, ...charts.map(figure));
  const parts = point.text.map((text) => element("p", {}, text));
  for (const each of point.tables) parts.push(element("h3", {}, each.title), table(each));
  parts.push(grid(point.charts));
  const { title, main, more, zero } = point.metrics;
  if (main.length) parts.push(element("h3", {}, title), grid(main));
  if (more.length + zero.length) {
    const flat = element("p", {}, zero.length ? `Zero throughout: ${zero.join(", ")}.` : "");
    parts.push(element("details", {}, element("summary", {}, "All other metrics"), grid(more), flat));
  }
  if (point.settings.length) {
    const settings = table({ rows: point.settings }, { class: "settings" });
    parts.push(element("details", {}, element("summary", {}, "Settings in force"), settings));
  }
  return parts;
}

addEventListener("click", async (event) => {
  const row = event.target.closest("tr[data-details]");
  // Dragging over a figure to copy it is no request to open the point.
  if (!row || (event.detail && !getSelection().isCollapsed)) return;
  const button = row.querySelector("button");
  const opening = button.ariaExpanded === "false";
  button.ariaExpanded = String(opening);
  if (!opening) return row.nextElementSibling.remove();
  const cell = element("td", { colspan: row.cells.length });
  row.after(element("tr", { class: "details" }, cell));
  cell.append(...detailsOf(await unpack(row.dataset.details)));
});
