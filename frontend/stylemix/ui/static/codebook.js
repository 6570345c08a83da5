// The codebook page. Every edit changes the state below, redraws the page, and has the server check and keep it.
import { answersEditor, answersSummary, histogram } from "./answers.js";
import { button, element, option, post } from "./dom.js";
import { respondentFields } from "./respondents.js";

const data = JSON.parse(document.querySelector("#codebook-data").textContent);
const [form, finder, checks] = ["#codebook", "#find", "#checks"].map((selector) => document.querySelector(selector));
const columns = new Map(data.columns.map((column, at) => [column.name, { ...column, at }]));
const { spec } = data;
// Those about the user's own scales are not in the stored proposal, and must outlive a reload too.
const questions = JSON.parse(sessionStorage.getItem(data.address)) ?? data.questions;
const reversed = new Set(spec.reversed ?? []);
const filter = new Map(Object.entries(spec.filter));
const evidence = new Map(data.reversals.map(({ item, correlation }) => [item, correlation]));
const selected = new Set();
const others = { open: false };
let scales = data.scales;
let [lastClicked, latestCheck, checking] = [null, 0, Promise.resolve()];

const usedItems = () => new Set(scales.flatMap((scale) => scale.items));
const toggle = (set, value, isIn) => (isIn ? set.add(value) : set.delete(value));

function currentSpec() {
  const [used, common] = [usedItems(), scales[0]?.answers ?? null];
  const differing = scales.filter((scale) => JSON.stringify(scale.answers) !== JSON.stringify(common));
  return {
    ...spec,
    scales: Object.fromEntries(scales.map((scale) => [scale.name, scale.items])),
    answers: common,
    answers_by_scale: Object.fromEntries(differing.map((scale) => [scale.name, scale.answers])),
    reversed: [...reversed].filter((item) => used.has(item)),
    filter: Object.fromEntries(filter),
  };
}

/** `part` draws less than the whole page, for an edit that touches no more. */
function edit(change, part = drawAll) {
  change();
  draw(part);
  check();
}

/** Resolves to whether the codebook is sound. Checks run one at a time, and the newest edit wins. */
function check(keep = true) {
  if (!checks) return;
  const mine = ++latestCheck;
  checks.ariaBusy = "true";
  return (checking = checking.then(async () => {
    if (mine !== latestCheck) return false;
    const answer = await post(`${data.address}/checks?keep=${keep}`, currentSpec());
    if (keep) history.replaceState(null, "", data.address);
    checks.ariaBusy = String(mine !== latestCheck);
    checks.replaceChildren(...checkNotices(answer));
    return !answer.error;
  }));
}

/** The next page reads the kept codebook, so only a sound one may leave this page. */
async function submitIfSound(event) {
  event.preventDefault();
  if (!form.reportValidity()) return;
  if (!(await check())) checks.scrollIntoView({ block: "center" });
  else if (event.target === form) location.assign(form.action);
  else event.target.submit();
}

function checkNotices({ error, uploaded, analysed, excluded, notes, reversals }) {
  const notice = (tone, ...content) => element("p", { class: `notice ${tone}` }, ...content);
  if (error) return [notice("bad", error)];
  const reasons = Object.entries(excluded).map(([reason, count]) => ` Left out, ${reason}: ${count.toLocaleString("en")}.`);
  const turn = () => edit(() => reversals.forEach(({ item }) => toggle(reversed, item, !reversed.has(item))));
  return [
    notice("good", `${analysed.toLocaleString("en")} of ${uploaded.toLocaleString("en")} respondents will be analysed.`, reasons),
    ...notes.map((note) => notice("warn", note.text)),
    ...(reversals.length ? [button("turn", `Turn round ${reversals.map(({ item }) => item).join(", ")}`, turn, "wrap")] : []),
  ];
}

async function moveSelected(target) {
  const names = [...columns.keys()].filter((name) => selected.has(name));
  let scale = scales[target];
  if (target === "new") {
    const proposed = await post(`${data.address}/scale`, names);
    if (proposed.error) return alert(proposed.error);
    questions.push(...proposed.questions.filter((asked) => !questions.some(({ text }) => text === asked.text)));
    sessionStorage.setItem(data.address, JSON.stringify(questions));
    let number = scales.length + 1;
    while (scales.some(({ name }) => name === `scale ${number}`)) number++;
    scales.push((scale = { name: `scale ${number}`, items: [], answers: proposed.answers }));
  }
  edit(() => {
    for (const each of scales) each.items = each.items.filter((name) => !names.includes(name));
    scale?.items.push(...names);
    scales = scales.filter((each) => each.items.length);
    selected.clear();
    finder.value = "";
  });
  if (target === "new") document.querySelector(`#scale-${scales.length - 1}-name`).select();
}

function draw(part = drawAll) {
  const focused = document.activeElement.id;
  part();
  document.getElementById(focused)?.focus({ preventScroll: true });
}

function drawAll() {
  const used = usedItems();
  drawQuestions(used);
  document.querySelector("#scales").replaceChildren(
    ...(scales.length ? scales.map(scaleCard) : [element("p", { class: "notice warn" }, "There is no scale yet. Tick the columns that hold its answers, and move them to a new scale.")]),
    othersCard([...columns.keys()].filter((name) => !used.has(name))));
  drawRespondents();
  drawSelection();
}

function drawQuestions(used) {
  const open = questions.filter((question) => !question.columns.length || question.columns.some((name) => used.has(name)));
  document.querySelector("#questions").hidden = !open.length;
  document.querySelector("#questions div").replaceChildren(...open.map((question, at) => {
    const scale = scales.findIndex(({ items }) => question.columns.some((name) => items.includes(name)));
    const key = `${data.address} ${question.text}`;
    const checked = (sessionStorage.getItem(key) ?? String(data.settled)) === "true";
    const answer = (event) => sessionStorage.setItem(key, event.target.checked);
    return element("div", { class: "notice warn" },
      element("p", {}, question.text, " ", scale >= 0 && element("a", { href: `#scale-${scale}` }, "Go to the scale")),
      element("label", { class: "choice" },
        element("input", { type: "checkbox", id: `question-${at}`, required: true, checked, change: answer }),
        "I have checked this, and the codebook below is right"));
  }));
}

function scaleCard(scale, at) {
  const id = `scale-${at}`;
  const items = scale.items.map((name) => columns.get(name));
  const redraw = () => document.getElementById(id).replaceWith(scaleCard(scale, at));
  // Leaving a text field redraws only what it must: the click that left it has not landed yet.
  const rename = ({ target }) => {
    const name = target.value.trim() || scale.name;
    target.value = scale.name = scales.some((other) => other !== scale && other.name === name) ? `${name} ${at + 1}` : name;
    document.querySelector(`#selection option[value="${at}"]`)?.replaceChildren(`to ${scale.name}`);
    check();
  };
  const reformat = (answers) => {
    if (answers.kind !== "slider" || scale.answers.kind !== "slider") return edit(() => (scale.answers = answers), redraw);
    scale.answers = answers;
    document.querySelector(`#${id} .chips`).replaceWith(answersSummary(answers, items));
    check();
  };
  const remove = () => edit(() => scales.splice(at, 1));
  const keepOnly = () => confirm(`Leave out the other ${scales.length - 1} scales?`) && edit(() => (scales = [scale]));
  const share = () => edit(() => scales.forEach((other) => (other.answers = scale.answers)));
  const table = columnTable(id, scale.items, scale.answers);
  return element("section", { class: "card", id, hidden: !table, "aria-label": `Scale ${at + 1}` },
    element("div", { class: "row spread heading" },
      element("label", { class: "row scale-name" }, element("span", { class: "muted" }, "Scale"),
        element("input", { id: `${id}-name`, value: scale.name, change: rename }),
        element("small", {}, `${items.length} item${items.length === 1 ? "" : "s"}`)),
      element("div", {},
        scales.length > 2 && button(`${id}-only`, "Keep only this scale", keepOnly, "quiet"),
        button(`${id}-remove`, "Leave this scale out", remove, "quiet"))),
    answersSummary(scale.answers, items),
    disclosure(scale, `${id}-edit`, "Edit the answers and missing codes", scale.open, redraw, () => element("div", { class: "stack editor" },
      answersEditor(id, scale.answers, items, reformat),
      scales.length > 1 && element("div", {}, button(`${id}-share`, "Use these answers for every scale", share)))),
    table);
}

function othersCard(names) {
  const isOpen = others.open || finder.value !== "" || !scales.length;
  return element("section", { class: "card", hidden: !names.length },
    element("h2", {}, "Other columns"),
    disclosure(others, "others", `${names.length} not in any scale`, isOpen, drawAll, () => columnTable("others", names)));
}

/** Its content is made only while it is open, which keeps wide files quick. */
function disclosure(owner, id, summary, open, part, content) {
  const click = (event) => {
    event.preventDefault();
    owner.open = !open;
    draw(part);
  };
  return element("details", { open }, element("summary", { id, click }, summary), open && content());
}

function columnTable(id, names, answers) {
  const sought = finder.value.trim().toLowerCase();
  const found = names.filter((name) => `${name} ${columns.get(name).question}`.toLowerCase().includes(sought));
  if (!found.length) return null;
  const heading = (text, kind) => element("th", { class: kind }, text);
  const all = element("input", { type: "checkbox", id: `${id}-all`, "aria-label": "Select all of these", click: (event) => select(found, event.target.checked) });
  return element("div", { class: "scroll" }, element("table", { class: "column-list" },
    element("thead", {}, element("tr", {}, element("td", {}, all), heading(answers ? "Item" : "Column"), heading("Answers"),
      heading("Filled in", "number"), answers ? heading("Reversed") : element("td"))),
    element("tbody", {}, found.map((name) => columnRow(columns.get(name), answers)))));
}

function columnRow(column, answers) {
  const { name, question, at } = column;
  const pick = (event) => {
    const shown = [...form.querySelectorAll("[id^=select-]")].map((box) => box.value);
    const ends = [shown.indexOf(name), shown.indexOf(event.shiftKey ? lastClicked : name)].filter((end) => end >= 0);
    select(shown.slice(Math.min(...ends), Math.max(...ends) + 1), event.target.checked);
    lastClicked = name;
  };
  const reverse = (event) => {
    toggle(reversed, name, event.target.checked);
    check();
  };
  return element("tr", {},
    element("td", {}, element("input", { type: "checkbox", id: `select-${at}`, value: name, "aria-label": `Select ${name}`, checked: selected.has(name), click: pick })),
    element("td", {}, name, question && question !== name && element("small", {}, question)),
    element("td", {}, histogram(column, answers)),
    element("td", { class: "number" }, column.answered.toLocaleString("en")),
    element("td", {}, answers && element("label", { class: "row" },
      element("input", { type: "checkbox", id: `reverse-${at}`, "aria-label": `${name} is reversed`, checked: reversed.has(name), change: reverse }),
      evidence.has(name) && element("small", {}, `r = ${evidence.get(name).toFixed(2).replace("-", "−")} with the rest`))));
}

function select(names, isSelected) {
  for (const name of names) {
    toggle(selected, name, isSelected);
    document.getElementById(`select-${columns.get(name).at}`).checked = isSelected;
  }
  drawSelection();
}

function drawSelection() {
  const target = element("select", { "aria-label": "Where to move the selected columns" },
    option("new", "to a new scale"), scales.map((scale, at) => option(at, `to ${scale.name}`)), option("none", "out of the analysis"));
  const reverse = () => edit(() => {
    const areAllReversed = [...selected].every((name) => reversed.has(name));
    for (const name of selected) toggle(reversed, name, !areAllReversed);
    selected.clear();
  });
  document.querySelector("#selection").replaceChildren(...(selected.size
    ? [`${selected.size} selected`, button("move", "Move", () => moveSelected(target.value)), target, button("reverse", "Reverse", reverse)]
    : [element("small", {}, "Tick columns to move or reverse them. Shift-click ticks a range.")]));
}

function drawRespondents() {
  const used = usedItems();
  const fields = respondentFields(columns, used, spec, filter, (change) => edit(change, drawRespondents));
  document.querySelector("#respondents").replaceChildren(...fields);
}

finder.addEventListener("input", () => draw());
// Enter in a field confirms that field; it does not leave the page.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  event.target.dispatchEvent(new Event("change"));
  document.getElementById(event.target.dataset.enter)?.click();
});
for (const each of document.querySelectorAll("#codebook, #save")) each.addEventListener("submit", submitIfSound);
draw();
check(false);
