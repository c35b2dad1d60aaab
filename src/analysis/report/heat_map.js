
// Zooming and searching in a link scan. heat_map.c draws the whole map, and describes the figures' encoding.

const PACKED_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const CLOSEST_VIEW = 16;

// The measured pairs: `places` ascends, and is row * count + column; `steps` is the logarithm of each one's slowness.
function unpack(text) {
  const digits = new Uint8Array(128);
  [...PACKED_DIGITS].forEach((character, digit) => (digits[character.charCodeAt(0)] = digit));
  let at = 0;
  function next() {
    let number = 0;
    for (let scale = 1, digit = 32; digit >= 32; scale *= 32) {
      digit = digits[text.charCodeAt(at++)];
      number += (digit % 32) * scale;
    }
    return number;
  }
  const places = new Float64Array(text.length);
  const steps = new Int32Array(text.length);
  let count = 0;
  for (let place = 0; at < text.length; ) {
    const number = next();
    if (number === 0) {
      place += next();
    } else {
      places[count] = place++;
      steps[count++] = number % 2 ? (number - 1) / 2 : -number / 2;
    }
  }
  return { places: places.subarray(0, count), steps };
}

function firstAtOrAfter(places, place) {
  let low = 0;
  for (let high = places.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (places[middle] < place) low = middle + 1;
    else high = middle;
  }
  return low;
}

// One metric's picture. A view is its first row, its first column and its side, in endpoints.
class HeatMap {
  constructor(svg, scan) {
    Object.assign(this, { svg, scan, step: Number(svg.dataset.step), edges: numbers(svg.dataset.edges) });
    [this.left, this.top, this.side, this.mostSquares, this.mostLabels] = numbers(svg.dataset.layout);
    this.faults = svg.dataset.faults.split(",").filter(Boolean).map(numbers);
    this.cursor = make(svg, "path", { class: "cursor" });
  }

  // Not before they are needed, so that the page opens at once.
  get pairs() {
    return (this.unpacked ??= unpack(this.svg.dataset.figures));
  }

  // Endpoints to a square, squares to a side, and the width of an endpoint.
  get grid() {
    const each = Math.ceil(this.scan.view.side / this.mostSquares);
    const squares = Math.ceil(this.scan.view.side / each);
    return { each, squares, width: this.side / (squares * each) };
  }

  // Calls `visit` with the row, the column and the steps of each measured pair in a block.
  each(row, column, rows, columns, visit) {
    const { places, steps } = this.pairs;
    const count = this.scan.names.length;
    for (let from = row; from < Math.min(row + rows, count); from++) {
      const start = from * count;
      const end = start + Math.min(column + columns, count);
      for (let i = firstAtOrAfter(places, start + column); places[i] < end; i++) visit(from, places[i] - start, steps[i]);
    }
  }

  worst(row, column, rows, columns) {
    let found = null;
    this.each(row, column, rows, columns, (from, to, steps) => {
      if (!found || steps > found.steps) found = { from, to, steps };
    });
    return found;
  }

  describe(from, to) {
    const pair = this.worst(from, to, 1, 1);
    if (!pair) return "";
    const { median, power, reference, unit } = this.svg.dataset;
    const share = Math.exp(pair.steps * this.step * power);
    const rounded = this.step > 1e-4;
    const value = (median * share).toLocaleString("en-US", { maximumSignificantDigits: rounded ? 3 : 4 });
    return `${rounded ? "about " : ""}${value} ${unit}, ${Math.round(100 * share)}% of ${reference}`;
  }

  drawSquares() {
    const { row, column, side } = this.scan.view;
    const { each, squares } = this.grid;
    const worst = new Float64Array(squares * squares).fill(-Infinity);
    this.each(row, column, side, side, (from, to, steps) => {
      const square = Math.floor((from - row) / each) * squares + Math.floor((to - column) / each);
      worst[square] = Math.max(worst[square], steps);
    });
    const group = this.svg.querySelector(".squares");
    const paths = [...group.children].map(() => "");
    worst.forEach((steps, square) => {
      if (steps === -Infinity) return;
      const shade = this.edges.filter((edge) => Math.exp(steps * this.step) > edge).length;
      paths[shade] += `M${square % squares} ${Math.floor(square / squares)}h1v1h-1z`;
    });
    group.setAttribute("transform", `translate(${this.left} ${this.top}) scale(${this.side / squares})`);
    paths.forEach((path, shade) => group.children[shade].setAttribute("d", path));
  }

  drawLabels() {
    const { view, labels, found } = this.scan;
    const group = this.svg.querySelector("[data-part=labels]");
    const every = view.side <= this.mostLabels ? 1 : Math.ceil(view.side / (this.mostLabels / 2));
    group.replaceChildren();
    for (let i = 0; i < view.side; i += every) {
      const place = (i + 0.5) * this.grid.width + 4;
      const label = (end, attributes) => make(group, "text", { ...attributes, class: end === found ? "found" : "" }, labels[end]);
      label(view.row + i, { x: this.left - 5, y: this.top + place, "text-anchor": "end" });
      label(view.column + i, { transform: `translate(${this.left + place} ${this.top - 5}) rotate(-90)` });
    }
  }

  drawFaults() {
    const { view } = this.scan;
    const { width } = this.grid;
    const group = this.svg.querySelector(".faults");
    const middle = (first, end, start) => {
      const [low, high] = [Math.max(first, start), Math.min(end, start + view.side)];
      return low < high ? ((low + high) / 2 - start) * width : NaN;
    };
    group.replaceChildren();
    for (const [firstRow, endRow, firstColumn, endColumn] of this.faults) {
      const y = this.top + middle(firstRow, endRow, view.row);
      const x = this.left + middle(firstColumn, endColumn, view.column);
      if (x && y) make(group, "circle", { fill: "none", cx: x, cy: y, r: Math.max(8, 0.71 * width + 2) });
      else if (y && !endColumn) make(group, "path", { d: `M${this.left + this.side + 3} ${y}l9-5v10z` });
      else if (x && !endRow) make(group, "path", { d: `M${x} ${this.top + this.side + 3}l-5 9h10z` });
    }
  }

  // The corner and the size of the square that holds a pair.
  squareOf(from, to) {
    const { each, width } = this.grid;
    const corner = (offset) => Math.floor(offset / each) * each * width;
    const { row, column } = this.scan.view;
    return { x: this.left + corner(to - column), y: this.top + corner(from - row), size: each * width };
  }
}

class Scan {
  constructor(root, number) {
    const list = root.querySelector("datalist");
    list.id = `ends_of_scan_${number}`;
    this.names = [...list.options].map((option) => option.value);
    this.labels = [...list.options].map((option) => option.dataset.label);
    this.view = { row: 0, column: 0, side: this.names.length };
    this.at = { from: 0, to: 0 };
    this.maps = [...root.querySelectorAll("figure > svg")].map((svg) => new HeatMap(svg, this));
    this.maps.forEach((map) => this.animate(map));
    if (this.names.length > CLOSEST_VIEW) this.addTools(root, list);
  }

  addTools(root, list) {
    const tools = make(root, "div", { class: "tools" });
    root.prepend(tools);
    const search = make(tools, "input", { type: "search", list: list.id, placeholder: "Find a host", "aria-label": "Find a host" });
    search.addEventListener("change", () => this.find(search.value.trim()));
    const button = (text, action) => Object.assign(make(tools, "button", { type: "button" }, text), { onclick: action });
    this.closer = button("Zoom in", () => this.zoom(1 / 4));
    this.wider = [button("Zoom out", () => this.zoom(4)), button("Whole map", () => this.zoom(Infinity))];
    this.status = make(tools, "output");
    this.updateTools();
  }

  updateTools() {
    const { row, column, side } = this.view;
    const whole = side === this.names.length;
    const range = (first) => `${this.names[first]} … ${this.names[first + side - 1]}`;
    this.closer.disabled = side === CLOSEST_VIEW;
    this.wider.forEach((button) => (button.disabled = whole));
    this.status.textContent = whole ? "Click a square to zoom in." : `From ${range(row)} to ${range(column)}`;
  }

  look(row, column, side) {
    const last = this.names.length - side;
    const view = { row: clamp(row, 0, last), column: clamp(column, 0, last), side };
    if (!this.status) return;
    this.view = view;
    hideTip();
    for (const map of this.maps) {
      map.drawSquares();
      map.drawLabels();
      map.drawFaults();
    }
    this.updateTools();
  }

  // Around the pair that was last pointed at.
  zoom(factor) {
    const side = clamp(Math.round(this.view.side * factor), CLOSEST_VIEW, this.names.length);
    this.look(this.at.from - (side >> 1), this.at.to - (side >> 1), side);
  }

  // Goes to the host's slowest pair, in either direction, which also works where few pairs were measured.
  find(text) {
    const count = this.names.length;
    const exact = this.names.indexOf(text);
    this.found = exact >= 0 ? exact : this.names.findIndex((name) => text && name.toLowerCase().includes(text.toLowerCase()));
    if (this.found < 0) {
      this.zoom(Infinity);
      if (text) this.status.textContent = `No host matches “${text}”.`;
      return;
    }
    const [map] = this.maps;
    const pairs = [map.worst(this.found, 0, 1, count), map.worst(0, this.found, count, 1)].filter(Boolean);
    this.at = pairs.sort((a, b) => b.steps - a.steps)[0] ?? { from: this.found, to: this.found };
    this.zoom(0);
    this.show(map, this.at.from, this.at.to);
    this.status.textContent = `The slowest pair of ${this.names[this.found]}`;
  }

  // Tells of the worst pair in the square that holds this one.
  show(map, from, to) {
    const { each } = map.grid;
    const first = (end, start) => end - ((end - start) % each);
    const pair = map.worst(first(from, this.view.row), first(to, this.view.column), each, each);
    this.at = pair ?? { from, to };
    ({ from, to } = this.at);

    tip.replaceChildren();
    make(tip, "b", {}, `${this.names[from]} → ${this.names[to]}`);
    const lines = this.maps.map((other) => other.describe(from, to)).filter(Boolean);
    for (const line of lines.length ? lines : ["not measured"]) make(tip, "div", {}, line);
    const kinds = new Set();
    for (const [firstRow, endRow, firstColumn, endColumn] of this.maps.flatMap((other) => other.faults)) {
      const [sends, receives] = [from >= firstRow && from < endRow, to >= firstColumn && to < endColumn];
      if (sends && receives) kinds.add("Fault: a slow link");
      else if (sends && !endColumn) kinds.add("Fault: a slow sender");
      else if (receives && !endRow) kinds.add("Fault: a slow receiver");
    }
    for (const kind of kinds) make(tip, "div", { class: "fault" }, kind);
    if (pair && each > 1) make(tip, "small", {}, "the worst pair in this square");

    const { x, y, size } = map.squareOf(from, to);
    for (const other of this.maps) other.cursor.setAttribute("d", `M${x - 1} ${y - 1}h${size + 2}v${size + 2}h${-size - 2}z`);
    showTip(map.svg, x + size, y + size);
  }

  // The view follows the cursor past its edge.
  move(map, down, right) {
    const { row, column, side } = this.view;
    const last = this.names.length - 1;
    const from = clamp(this.at.from + down * map.grid.each, 0, last);
    const to = clamp(this.at.to + right * map.grid.each, 0, last);
    const [newRow, newColumn] = [clamp(row, from - side + 1, from), clamp(column, to - side + 1, to)];
    if (newRow !== row || newColumn !== column) this.look(newRow, newColumn, side);
    this.show(map, from, to);
  }

  animate(map) {
    const point = ({ x, y }) => {
      const { row, column, side } = this.view;
      const [down, right] = [y - map.top, x - map.left].map((offset) => Math.floor(offset / map.grid.width));
      const inside = Math.min(down, right) >= 0 && Math.max(down, right) < side;
      if (inside) this.show(map, row + down, column + right);
      else hideTip();
      return inside;
    };
    const zoom = (factor) => {
      this.zoom(factor);
      this.move(map, 0, 0);
    };
    const step = (down, right) => (event) => this.move(map, down * (event.shiftKey ? 8 : 1), right * (event.shiftKey ? 8 : 1));
    // A click's own coordinates are rounded, so it takes the pair that the pointer went down on.
    map.svg.addEventListener("click", (event) => tip.hidden || zoom(event.shiftKey ? 4 : 1 / 4));
    listen(map.svg, "The arrow keys go through the pairs; plus and minus zoom.", point, () => this.move(map, 0, 0), {
      ArrowUp: step(-1, 0),
      ArrowDown: step(1, 0),
      ArrowLeft: step(0, -1),
      ArrowRight: step(0, 1),
      "+": () => zoom(1 / 4),
      "=": () => zoom(1 / 4),
      "-": () => zoom(4),
      0: () => zoom(Infinity),
    });
  }
}

document.querySelectorAll(".scan").forEach((root, number) => new Scan(root, number));
