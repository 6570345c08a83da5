// The part of the codebook that is about respondents: id, weight, filters and covariates.
import { isBinned } from "./answers.js";
import { button, element, option } from "./dom.js";

/** Columns that are `used` as items are not offered. `edit` takes a function that changes `spec` or `filter`. */
export function respondentFields(columns, used, spec, filter, edit) {
  const unused = [...columns.values()].filter(({ name }) => !used.has(name));
  const chooser = (id, text, none, among, chosen, choose) => element("label", { class: "field" }, text,
    element("select", { id, change: (event) => edit(() => choose(event.target.value)) },
      option("", none), among.map(({ name }) => option(name, name, name === chosen))));
  const kept = ([name, values]) => {
    const { bars, at } = columns.get(name);
    const keep = (value) => (event) => edit(() =>
      filter.set(name, event.target.checked ? [...values, value] : values.filter((other) => other !== value)));
    return element("fieldset", {}, element("legend", {}, `Keep only respondents whose ${name} is`),
      element("div", { class: "row" },
        bars.map((bar, place) => element("label", { class: "choice" },
          element("input", { type: "checkbox", id: `keep-${at}-${place}`, checked: values.includes(bar.value), change: keep(bar.value) }),
          `${bar.label} (${bar.count.toLocaleString("en")})`)),
        button(`unfilter-${at}`, "Remove this filter", () => edit(() => filter.delete(name)), "quiet")));
  };
  const filterable = unused.filter((column) =>
    column.bars.length >= Math.max(column.distinct, 1) && !isBinned(column) && !filter.has(column.name));
  return [
    element("div", { class: "columns" },
      chooser("id", "Column that identifies a respondent", "None: number the rows", unused, spec.id, (name) => (spec.id = name)),
      chooser("weight", "Survey weight", "None: everyone counts the same", unused, spec.weight, (name) => (spec.weight = name || null)),
      chooser("filter", "Filter, for example to finished only", "Choose a column", filterable, null,
        (name) => filter.set(name, columns.get(name).bars.map((bar) => bar.value)))),
    ...[...filter].map(kept),
    element("div", { class: "row bottom" },
      chooser("covariate", "Covariates, such as age or gender, to compare by", "Add a column",
        unused.filter(({ name }) => name !== spec.id && !spec.covariates.includes(name)), null, (name) => spec.covariates.push(name)),
      spec.covariates.map((name, at) => button(`covariate-${at}`, `Remove ${name}`, () => edit(() => spec.covariates.splice(at, 1)), "wrap"))),
  ];
}
