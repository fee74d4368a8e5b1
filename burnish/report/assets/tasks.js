// The grid of tasks, and the chosen task's attempts. A run's text only ever becomes text nodes.

const PAGE = 12;
const FILTERS = {
  All: () => true,
  Fixed: (cells) => cells.some((cell) => cell.change === "fixed"),
  Broken: (cells) => cells.some((cell) => cell.change === "broken"),
  Flaky: (cells) => cells.some((cell) => cell.passes > 0 && cell.passes < cell.graded),
  Unsolved: (cells) => cells.length > 0 && !cells.some((cell) => cell.solved),
};
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const byId = (id) => document.getElementById(id);
const view = { sheet: null, filter: "All", scope: "", search: "", page: 0, task: null, column: 0 };
let data, sheet, rows;

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

// Buttons of which one is pressed. An option is its value, and then what the button shows.
function choices(name, options, current, choose) {
  const buttons = options.map(([value, ...content]) => {
    const id = `${name}-${value}`;
    const onclick = () => keepingFocus(() => choose(value));
    return make("button", { id, "aria-pressed": value === current, onclick }, ...content);
  });
  return make("div", { class: "choices", role: "group", "aria-label": name }, ...buttons);
}

function keepingFocus(redraw) {
  const id = document.activeElement?.id;
  redraw();
  if (id) byId(id)?.focus({ preventScroll: true });
}

function matching(filter) {
  const words = view.search.trim().toLowerCase();
  const inScope = (cell, column) => cell && (!view.scope || column === Number(view.scope));
  const isFound = (row) => `${row.id} ${row.gist}`.toLowerCase().includes(words);
  return sheet.rows.filter((row) => FILTERS[filter](row.cells.filter(inScope)) && isFound(row));
}

// The cell that a reader most likely came for.
function telling(row) {
  if (view.scope && row.cells[view.scope]) return Number(view.scope);
  const wanted = view.filter === "All" ? (cells) => cells[0].change : FILTERS[view.filter];
  const present = [...row.cells.keys()].filter((column) => row.cells[column]);
  const found = present.filter((column) => wanted([row.cells[column]]));
  const among = found.length ? found : present;
  return among.findLast((column) => column && sheet.columns[column].kept) ?? among.at(-1);
}

function narrow(change) {
  Object.assign(view, change, { page: 0, task: null });
  draw();
}

function draw() {
  sheet = data.sheets.find((each) => each.name === view.sheet) ?? data.sheets[0];
  byId("browser").hidden = !sheet;
  if (!sheet) return;
  view.sheet = sheet.name;
  rows = matching(view.filter);
  view.page = Math.max(0, Math.min(view.page, Math.ceil(rows.length / PAGE) - 1));
  const shown = rows.slice(view.page * PAGE, (view.page + 1) * PAGE);
  const row = shown.find((each) => each.id === view.task) ?? shown[0];
  if (row && (row.id !== view.task || !row.cells[view.column])) {
    Object.assign(view, { task: row.id, column: telling(row) });
  }
  drawControls(shown.length);
  drawGrid(shown);
  drawAttempts(row);
}

function drawControls(count) {
  const sheets = data.sheets.map(({ name }) => [name, name]);
  const filters = Object.keys(FILTERS).map((name) => [
    name,
    name,
    make("small", {}, matching(name).length.toLocaleString("en")),
  ]);
  byId("sheets").replaceChildren(
    choices("Split", sheets, view.sheet, (name) => narrow({ sheet: name, scope: "" })),
  );
  byId("filters").replaceChildren(
    choices("Filter", filters, view.filter, (filter) => narrow({ filter })),
  );
  byId("scope").replaceChildren(
    new Option("In any candidate", ""),
    ...sheet.columns.map((column, place) => new Option(`In ${column.name.toLowerCase()}`, place)),
  );
  byId("scope").value = view.scope;
  byId("scope").hidden = sheet.columns.length < 3;
  const first = view.page * PAGE;
  byId("range").textContent = count ? `${first + 1}–${first + count} of ${rows.length}` : "No tasks";
  byId("back").ariaDisabled = first === 0;
  byId("forward").ariaDisabled = first + count >= rows.length;
}

function drawGrid(shown) {
  const heads = sheet.columns.map(({ name, label, kept }) =>
    make("th", { scope: "col", title: name, class: kept ? "kept" : "" }, label),
  );
  const body = shown.map((row) =>
    make(
      "tr",
      { class: row.id === view.task ? "chosen" : "", onclick: (event) => pick(event, row) },
      make("th", { scope: "row" }, make("code", {}, row.id), row.gist),
      ...row.cells.map((cell, column) => make("td", {}, cell && button(row, cell, column))),
    ),
  );
  const none = make("td", { class: "none", colspan: heads.length + 1 }, "No task matches.");
  byId("grid").style.setProperty("--id", `${Math.max(...shown.map(({ id }) => id.length)) + 0.5}ch`);
  byId("grid").replaceChildren(
    make("thead", {}, make("tr", {}, make("th", { scope: "col" }, "Task"), ...heads)),
    make("tbody", {}, ...(body.length ? body : [make("tr", {}, none)])),
  );
}

function button(row, cell, column) {
  const isChosen = row.id === view.task && column === view.column;
  const isFlaky = FILTERS.Flaky([cell]);
  const state = cell.change ?? (isFlaky ? "flaky" : cell.solved ? "solved" : "failed");
  const mark = { fixed: "↑", broken: "↓" }[cell.change] ?? "";
  const told = `${sheet.columns[column].name}: ${state}, ${cell.passes} of ${cell.graded} passed`;
  const attributes = {
    class: `cell ${state}`,
    id: isChosen ? "chosen" : `cell-${rows.indexOf(row)}-${column}`,
    tabindex: isChosen ? 0 : -1,
    title: told,
    "aria-label": told,
    "aria-pressed": isChosen,
    "data-column": column,
  };
  if (data.partial) return make("button", attributes, mark, Math.round(100 * cell.mean));
  if (cell.graded > 1) return make("button", attributes, mark, `${cell.passes}/${cell.graded}`);
  return make("button", attributes, mark || (cell.solved ? "✓" : "✗"));
}

function pick(event, row) {
  choose(row, Number(event.target.dataset.column ?? telling(row)));
}

function choose(row, column) {
  Object.assign(view, { task: row.id, column, page: Math.floor(rows.indexOf(row) / PAGE) });
  draw();
  byId("chosen").focus();
}

// Arrows skip the cells that were never attempted, and turn the page.
function move(event) {
  const [down, right] = MOVES[event.key] ?? [];
  if (down === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  let place = rows.findIndex((row) => row.id === view.task);
  let column = view.column;
  do {
    place += down;
    column += right;
  } while (rows[place]?.cells[column] === null);
  if (rows[place]?.cells[column]) choose(rows[place], column);
}

function step(title, text) {
  const content = make("pre", { tabindex: 0 }, data.texts[text]);
  return make("div", { class: "step" }, make("h4", {}, title), content);
}

function drawAttempts(row) {
  byId("attempts").hidden = !row;
  if (!row) return;
  const { against } = row.cells[view.column];
  const sides = against === undefined ? [view.column] : [against, view.column];
  const given = row.given?.map(([title, text]) => step(title, text));
  const gist = make("p", { class: "soft" }, row.gist);
  byId("attempts").replaceChildren(
    make("div", { class: "task" }, make("h3", {}, `Task ${row.id}`), ...(given ?? [gist])),
    make(
      "div",
      { class: "sides" },
      ...sides.map((column, place) => side(row, column, against !== undefined && !place)),
    ),
  );
}

function side(row, column, isBefore) {
  const { attempts = [], solved, passes, graded } = row.cells[column];
  const element = make("div", { class: "side" });
  const name = sheet.columns[column].name;
  const title = isBefore ? `Before: ${name}` : column ? `After: ${name}` : name;
  const tone = passes === graded ? "good" : passes ? "doubt" : "bad";
  const outcome = graded > 1 ? `${passes} of ${graded} passed` : passes ? "Passed" : "Failed";
  const show = (which) => {
    const attempt = attempts.at(which === "Best" ? -1 : 0);
    const options = [["Worst", "Worst"], ["Best", "Best"]];
    const heading = make(
      "header",
      {},
      make("h3", {}, title),
      make("span", { class: `pill ${tone}` }, outcome),
      attempts.length > 1 && choices(`Attempt-${column}`, options, which, show),
    );
    const absent = "Left out, to keep this file small. The CSV has every attempt.";
    element.replaceChildren(
      heading,
      make("p", { class: "small" }, attempt?.facts ?? absent),
      ...(attempt?.steps ?? []).map(([kind, text]) => step(kind, text)),
    );
  };
  show(solved ? "Best" : "Worst");
  return element;
}

function turn(pages) {
  view.page += pages;
  draw();
}

function load(page) {
  data = JSON.parse(page.getElementById("data").textContent);
  keepingFocus(draw);
}

byId("grid").onkeydown = move;
byId("scope").onchange = (event) => narrow({ scope: event.target.value });
byId("search-tasks").oninput = (event) => narrow({ search: event.target.value });
byId("back").onclick = () => turn(-1);
byId("forward").onclick = () => turn(1);
load(document);
