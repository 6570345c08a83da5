// Offers the scores of a new file, beside anything that the user should know about them.
import { element } from "./dom.js";

document.querySelector("#score").addEventListener("uploaded", ({ detail: { summary, notes, csv } }) => {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  document.querySelector("#scored").replaceChildren(
    element("p", { class: "notice good" }, summary, " ", element("a", { href, download: "scores.csv" }, "Download scores.csv")),
    ...notes.map((note) => element("p", { class: "notice warn" }, note)));
});
