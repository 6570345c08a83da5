// Behaviour that any page can ask for with a data attribute.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  else if ("upload" in form.dataset) {
    event.preventDefault();
    upload(form);
  }
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

for (const box of document.querySelectorAll("[data-poll]")) poll(box);

/** Goes to the page that the server leads to or, if it answers in JSON, hands that to the form. */
function upload(form) {
  const [input, box, bar, status, alert] = ["[type=file]", ".uploading", "progress", "[role=status]", "[role=alert]"]
    .map((selector) => form.querySelector(selector));
  const fail = (message) => {
    [box.hidden, alert.hidden, alert.textContent, input.value] = [true, false, message, ""];
  };
  const { name, size } = input.files[0];
  if (size > input.dataset.limit) {
    return fail(`${name} is larger than the limit of ${input.dataset.limit / 2 ** 20} MB.`);
  }
  [box.hidden, alert.hidden, status.textContent] = [false, true, `Sending ${name}…`];
  // Unlike fetch, this reports how much has been sent.
  const request = new XMLHttpRequest();
  request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  request.upload.onload = () => {
    bar.removeAttribute("value");
    status.textContent = `Reading ${name}…`;
  };
  request.onerror = () => fail("The file did not reach Stylemix. Check that it is running, and try again.");
  request.onload = () => {
    if (request.status >= 400) return fail(request.response?.detail ?? `The upload failed (${request.status}).`);
    [box.hidden, input.value] = [true, ""];
    if (request.response) form.dispatchEvent(new CustomEvent("uploaded", { detail: request.response }));
    else location.assign(request.responseURL);
  };
  request.open("POST", form.action);
  request.responseType = "json";
  request.send(new FormData(form));
}

/** Keeps a box up to date until the server answers 205, which asks for the whole page afresh. */
async function poll(box) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const response = await fetch(box.dataset.poll).catch(() => null);
    const isReached = response !== null && response.status < 500;
    document.querySelector("#unreached").hidden = isReached;
    if (!isReached) continue;
    if (response.status !== 200) return location.reload();
    box.innerHTML = await response.text();
  }
}
