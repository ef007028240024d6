// What every page needs: the marker's name, storage, and sending changes.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// crypto.randomUUID is missing on a hub that is served without TLS.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The server could not be reached, or it failed. The same request may succeed later. */
export class Unreachable extends Error {}

/** Send JSON, or a form with files, and return the reply. A refusal is thrown with its reason. */
export async function post(address, body, options = {}) {
  const headers = { "X-Requested-With": "psetkit" };
  if (!(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
    options = { signal: AbortSignal.timeout(20_000), ...options };
  }
  return ask(address, { method: "POST", headers, body, ...options });
}

export async function ask(address, options = {}) {
  let response, text;
  try {
    response = await fetch(address, options);
    text = await response.text();
  } catch {
    throw new Unreachable("The server cannot be reached.");
  }
  // Any other reply is from the guard, or from a proxy whose server has gone.
  if (response.headers.get("Content-Type") !== "application/json") {
    const plain = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Unreachable(plain ? text : `The server cannot be reached (${response.status}).`);
  }
  const reply = JSON.parse(text);
  if (response.status >= 500) throw new Unreachable(reply.error);
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** Records under one prefix of localStorage, which outlives a reload and a closed tab. */
export class Shelf {
  constructor(name) {
    this.prefix = `psetkit ${document.body.dataset.course} ${name} `;
  }
  get(key) {
    return JSON.parse(localStorage.getItem(this.prefix + key));
  }
  set(key, value) {
    localStorage.setItem(this.prefix + key, JSON.stringify(value));
  }
  delete(key) {
    localStorage.removeItem(this.prefix + key);
  }
  values() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return keys.map((key) => JSON.parse(localStorage.getItem(key)));
  }
}

/** Show a dialog. Resolves to its form's fields, or to null if it is cancelled. */
export function prompt(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const closed = () => resolve(dialog.returnValue ? fields($("form", dialog)) : null);
    dialog.addEventListener("close", closed, { once: true });
  });
}

/** A form's fields. Those whose names end in [] become lists. */
export function fields(form, submitter) {
  const values = {};
  for (const [name, value] of new FormData(form, submitter)) {
    if (name.endsWith("[]")) (values[name.slice(0, -2)] ??= []).push(value);
    else values[name] = value;
  }
  return values;
}

let name = localStorage.getItem("psetkit marker") ?? "";

function showName() {
  $("#marker").textContent = name || "Your name";
}

async function askName() {
  $("#name-dialog input").value = name;
  name = (await prompt($("#name-dialog")))?.name.trim() || name;
  localStorage.setItem("psetkit marker", name);
  showName();
}

/** The name that goes into the log. It is asked for until one is given. */
export async function marker() {
  while (!name) await askName();
  return name;
}

showName();
$("#marker").addEventListener("click", askName);
for (const button of $$("dialog .cancel")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
