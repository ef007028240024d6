// The marking page's keys and buttons, which both name commands.

import { $, $$ } from "./common.js";

const KEYS = {
  ...{ Enter: "save", ArrowLeft: "back", ArrowRight: "forward", u: "undo", "?": "help" },
  ...{ 0: "none", f: "all", m: "mark", c: "comment", r: "reuse", a: "item", p: "pass", n: "names" },
};

export let commandsWaiting = 0;
let commands = Promise.resolve();

export const say = (text) => ($("#toast").textContent = text);

/** Commands take turns, so that a fast typist's keys reach the answer that they were meant for. */
export function run(command) {
  commandsWaiting += 1;
  commands = commands
    .then(command)
    .catch((error) => say(error.message))
    .finally(() => (commandsWaiting -= 1));
}

/** `perform` is called with a command's name and, for "toggle", the item's place. */
export function listen(perform) {
  addEventListener("keydown", (event) => {
    const key = commandKey(event);
    const name = /^[1-9]$/.test(key) ? "toggle" : KEYS[key];
    if (!name) return;
    event.preventDefault();
    if (event.repeat) return;
    // The letters that follow these two are text, and must not queue up as commands.
    if (name === "comment" || name === "mark") perform(name);
    else run(() => perform(name, key - 1));
  });
  for (const field of $$("#comment, #mark")) {
    field.addEventListener("keydown", (event) => event.key === "Escape" && leaveControl());
  }
  for (const button of $$("[data-do]")) {
    button.addEventListener("click", () => {
      leaveControl(); // or Enter would press the button again
      run(() => perform(button.dataset.do));
    });
  }
}

const leaveControl = () => $("#work").focus({ preventScroll: true });

/** The key that was pressed, unless it belongs to a field, a dialog or the browser. */
function commandKey(event) {
  if ($("dialog[open]") || event.altKey || event.isComposing) return "";
  const modified = event.ctrlKey || event.metaKey;
  if (event.key === "Enter") {
    const taken = event.target.matches(modified ? "a" : "a, button, summary, #comment");
    return taken ? "" : "Enter";
  }
  if (modified || event.target.matches("#comment, #mark")) return "";
  // By its place, a digit needs no Shift on a French keyboard.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  return digit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
}
