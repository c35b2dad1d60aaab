// Values on hover and by keyboard. The page is complete without this, and text from results is only ever set as text.
"use strict";

const SVG = "http://www.w3.org/2000/svg";

function make(parent, name, attributes = {}, text = "") {
  const node = parent.namespaceURI === SVG ? document.createElementNS(SVG, name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return parent.appendChild(node);
}

const numbers = (text) => text.split(" ").map(Number);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const toPicture = (svg, event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

const tip = make(document.body, "div", { class: "tip", role: "status", hidden: "" });

// Shows the tip beside a place in a picture, on whichever side has room.
function showTip(svg, x, y) {
  const at = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  const { clientWidth, clientHeight } = document.documentElement;
  tip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tip;
  const left = at.x + 16 + width < clientWidth ? at.x + 16 : at.x - 16 - width;
  tip.style.left = `${clamp(left, 8, clientWidth - width - 8)}px`;
  tip.style.top = `${clamp(at.y + 16, 8, clientHeight - height - 8)}px`;
}

function hideTip() {
  tip.hidden = true;
  for (const cursor of document.querySelectorAll(".cursor")) cursor.removeAttribute("d");
}

// `keys` maps a key's name to what it does.
function listen(svg, hint, point, focus, keys) {
  svg.setAttribute("tabindex", "0");
  svg.setAttribute("role", "application");
  svg.setAttribute("aria-label", `${svg.getAttribute("aria-label")}. ${hint}`);
  for (const name of ["pointermove", "pointerdown"]) svg.addEventListener(name, (event) => point(toPicture(svg, event)));
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());
  svg.addEventListener("blur", hideTip);
  svg.addEventListener("focus", () => svg.matches(":focus-visible") && focus());
  svg.addEventListener("keydown", (event) => {
    const action = { Escape: hideTip, ...keys }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

function addChartControls(svg, table, entries) {
  const columns = numbers(svg.dataset.columns);
  const frame = svg.querySelector(".frame");
  const cursor = make(svg, "path", { class: "cursor" });
  let current = 0;

  function show(index, y) {
    current = clamp(index, 0, columns.length - 1);
    const [size, ...cells] = table.tBodies[0].rows[current].cells;
    tip.replaceChildren();
    make(tip, "b", {}, `${table.caption.textContent} at ${size.textContent}`);
    const list = make(tip, "table");
    cells.forEach((cell, line) => {
      if (!cell.textContent || entries[line].getAttribute("aria-pressed") === "false") return;
      const row = make(list, "tr");
      make(row, "td").append(entries[line].querySelector("svg").cloneNode(true));
      make(row, "td", {}, entries[line].querySelector("b").textContent);
      row.append(cell.cloneNode(true));
    });
    const box = frame.getBBox();
    cursor.setAttribute("d", `M${columns[current]} ${box.y}v${box.height}`);
    showTip(svg, columns[current], y ?? box.y);
  }

  const nearest = (x) => columns.reduce((best, at, i) => (Math.abs(at - x) < Math.abs(columns[best] - x) ? i : best), 0);
  listen(svg, "The arrow keys go through the sizes.", ({ x, y }) => show(nearest(x), y), () => show(current), {
    ArrowLeft: () => show(current - 1),
    ArrowRight: () => show(current + 1),
    Home: () => show(0),
    End: () => show(Infinity),
  });
}

function addLegendToggle(panel, entry) {
  function toggle() {
    const shown = entry.getAttribute("aria-pressed") === "false";
    entry.setAttribute("aria-pressed", shown);
    for (const line of panel.querySelectorAll(`figure .${entry.dataset.style}`)) line.classList.toggle("off", !shown);
  }
  Object.assign(entry, { tabIndex: 0, title: "Fade or show this line" });
  entry.setAttribute("role", "button");
  entry.setAttribute("aria-pressed", true);
  entry.addEventListener("click", toggle);
  entry.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  });
}

for (const panel of document.querySelectorAll(".panel")) {
  const entries = [...panel.querySelectorAll(".legend li")];
  const tables = panel.querySelectorAll("table.values");
  panel.querySelectorAll("figure > svg").forEach((svg, i) => svg.dataset.columns && addChartControls(svg, tables[i], entries));
  if (entries.length > 1) entries.forEach((entry) => addLegendToggle(panel, entry));
}

// Every finding is printed, also the folded ones. Tables are printed where the reader has opened them.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll(".findings details, .actions details, .adapter details, .not-tested details")) folded.open = true;
});
addEventListener("wheel", hideTip, { passive: true });
