// Forms that change something, and the progress of a running step.

import { $, $$, ask, element, fields, marker, newId, post } from "./common.js";

/** Show the page afresh, with a note of what was done and the keyboard's place kept. */
function reload(place, note = "") {
  sessionStorage.setItem("psetkit after", JSON.stringify({ place, note }));
  location.reload();
}

function resume() {
  const { place, note } = JSON.parse(sessionStorage.getItem("psetkit after")) ?? {};
  sessionStorage.removeItem("psetkit after");
  if (note) {
    $("#toast").textContent = note;
    setTimeout(() => $("#toast").replaceChildren(), 6000);
  }
  const section = place && document.getElementById(place);
  if (section) {
    section.tabIndex = -1;
    section.focus();
  }
}

async function submit(form, submitter) {
  if (form.ariaBusy) return;
  $(".failure", form)?.remove();
  // The id stays the same until a field changes, so that a retry counts once.
  form.dataset.request ||= newId();
  const isStep = form.enctype === "multipart/form-data";
  const body = isStep ? new FormData(form, submitter) : fields(form, submitter);
  if (!isStep) Object.assign(body, { who: await marker(), request: form.dataset.request });
  form.ariaBusy = "true";
  try {
    const reply = await post(form.getAttribute("action"), body);
    form.reset();
    reload(form.closest("section[id]")?.id, reply.note);
  } catch (error) {
    const failure = element("p", { className: "failure", role: "alert" });
    form.append(failure);
    failure.textContent = `${isStep ? "Not started" : "Not saved"}. ${error.message}`;
    form.ariaBusy = null;
  }
}

async function follow(bar) {
  const label = $("span", bar.parentElement);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    try {
      const job = await ask(bar.dataset.follow);
      if (!job.running) return reload(bar.closest("section[id]").id);
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      label.textContent = job.total ? `${job.done} of ${job.total}` : "Working…";
    } catch (error) {
      label.textContent = error.message;
    }
  }
}

for (const form of $$("form[method=post]")) {
  form.addEventListener("input", () => delete form.dataset.request);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(form, event.submitter);
  });
}
for (const button of $$("[data-tick]")) {
  button.addEventListener("click", () => {
    const boxes = $$("[type=checkbox]", button.form);
    const ticked = !boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = ticked;
  });
}
$$("progress[data-follow]").forEach(follow);
resume();
// A page that the browser kept for Back would show old marks.
addEventListener("pageshow", (event) => event.persisted && location.reload());
