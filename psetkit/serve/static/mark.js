// The marking page: moving between answers, saving, and the keys.

import { $, Shelf, Unreachable, element, fields, marker, newId, post, prompt } from "./common.js";
import { Hand } from "./hand.js";
import { commandsWaiting, listen, run, say } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Panel, points } from "./panel.js";

const RENEW_MS = 5000;
const { address, question, undo: undoAddress } = $("#marking").dataset;
const drafts = new Shelf(`draft ${question}`);
const outbox = new Outbox(question, `${address}/save`, () => {
  showSaving();
  if (!outbox.waiting.length) renew();
});
const panel = new Panel(keepDraft, editItem);
const hand = new Hand(address, outbox, showNews);
const saved = JSON.parse(sessionStorage.getItem(`psetkit saved ${question}`)) ?? [];
let namesShown = false;
let commentShown = "";
let furthest = history.state?.place ?? 0;

// Showing

function show(answer) {
  hand.show(answer);
  $("#marking").dataset.key = answer?.key ?? "";
  $("#work").hidden = !answer;
  $("#finished").hidden = Boolean(answer);
  panel.enabled = Boolean(answer);
  $("#related").innerHTML = answer?.related ?? "";
  say("");
  $("#elsewhere").textContent = "";
  if (answer) {
    $("#answer").innerHTML = answer.html;
    $("#notes").replaceChildren(...answer.notes.map((note) => element("li", {}, note)));
    const unsent = outbox.waiting.findLast((save) => save.key === answer.key && !save.passed);
    commentShown = (unsent ?? answer.choice).comment;
    panel.choice = drafts.get(answer.key) ?? unsent ?? answer.choice;
    showNames();
  } else {
    panel.choice = { items: null, mark: null, comment: "" };
  }
  showState();
  $(answer ? "#work" : "#finished").focus({ preventScroll: true });
  scrollTo(0, 0);
  renew();
}

function showNames() {
  const { names, count } = hand.shown;
  const anonymous = count > 1 ? `${count} identical answers, marked once` : "Answer";
  $("#whose").textContent = namesShown ? names : anonymous;
  $("[data-do=names]").ariaPressed = namesShown;
}

function showState() {
  const edited = hand.shown && drafts.get(hand.shown.key);
  $("#state").textContent = edited ? "Not saved yet" : (hand.shown?.state ?? "");
  $("#state").className = `chip ${edited ? "part" : hand.shown?.settled ? "full" : "waiting"}`;
}

function showNews(news) {
  panel.setRubric(news.rubric);
  panel.comments = news.comments;
  Object.assign($("#progress"), { max: news.total || 1, value: news.marked });
  $("#counted").textContent = `${news.marked} of ${news.total} marked`;
  $("#company").textContent = news.markers.length ? `Also here: ${news.markers.join(", ")}` : "";
  setText($("#elsewhere"), news.warning);
  const skipped = hand.skipped.size ? "Press Enter to see those that you skipped." : "";
  $("#finished h2").textContent = news.marked === news.total ? "All marked" : "Nothing left for you";
  $("#remaining").textContent = `${news.remaining} ${skipped}`;
  if (!hand.shown && hand.ahead && !commandsWaiting && history.state?.place === furthest) {
    go(hand.ahead, "replaceState");
  }
}

function showSaving() {
  const { waiting, refused, failure } = outbox;
  const failed = Boolean(failure && waiting.length);
  const lost = failed || refused.length > 0;
  $("#saving").textContent = lost ? "Not saved" : waiting.length ? "Saving…" : "All saved";
  $("#saving").className = `chip ${lost ? "none" : waiting.length ? "waiting" : "full"}`;
  const marks = waiting.length === 1 ? "1 mark is" : `${waiting.length} marks are`;
  const kept = "What you typed is kept in this browser, and is sent as soon as the server is back.";
  setText($("#unsaved"), failed ? `${marks} not saved. ${failure} ${kept}` : "");
  if ($("#refused").children.length !== refused.length) {
    $("#refused").replaceChildren(...refused.map(refusal));
  }
}

function refusal(save) {
  const notice = $("#refusal").content.cloneNode(true);
  const score = panel.score(save);
  const mark = score === null ? "no mark" : points(score);
  $(".why", notice).textContent = save.refusal;
  $(".typed", notice).textContent = `You gave ${mark}${save.comment ? `: ${save.comment}` : "."}`;
  $(".dismiss", notice).addEventListener("click", () => outbox.dismiss(save));
  $(".again", notice).addEventListener("click", () =>
    run(async () => {
      const answer = await hand.fetch(save.student);
      drafts.set(answer.key, save);
      go(answer);
      outbox.dismiss(save);
    }),
  );
  return notice;
}

/** A screen reader repeats an alert whenever its text is set, even to the same words. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Moving

function go(answer, how = "pushState") {
  furthest = (history.state?.place ?? 0) + (how === "pushState" ? 1 : 0);
  history[how]({ place: furthest }, "", `#${answer?.key ?? ""}`);
  show(answer);
}

function renew() {
  return hand.renew().catch((error) => {
    $("#finished h2").textContent = "Waiting for the next answer";
    $("#remaining").textContent = error.message;
  });
}

const keyInAddress = () => decodeURIComponent(location.hash.slice(1));

async function advance(how) {
  if (!hand.ahead) await renew();
  go(hand.ahead, how);
}

async function followAddress() {
  try {
    show(location.hash ? await hand.fetch(keyInAddress()) : null);
  } catch (error) {
    await advance("replaceState");
    throw error;
  }
}

function forward() {
  if ((history.state?.place ?? 0) < furthest) return history.forward();
  if (!hand.shown) return;
  if (!hand.shown.settled) hand.skipped.add(hand.shown.key);
  return advance();
}

// Changing

function keepDraft() {
  say("");
  drafts.set(hand.shown.key, panel.choice);
  showState();
}

async function send(extra = {}) {
  const { key, student, seen, unmarked } = hand.shown;
  const shown = { key, student, seen, unmarked, seen_comment: commentShown };
  const request = outbox.add({ ...panel.choice, ...shown, who: await marker(), ...extra });
  drafts.delete(key);
  hand.skipped.delete(key);
  saved.push({ request, key });
  keepSaved();
}

const keepSaved = () => sessionStorage.setItem(`psetkit saved ${question}`, JSON.stringify(saved));

function forgetLastSave() {
  saved.pop();
  keepSaved();
}

async function save() {
  if (!hand.shown) {
    hand.skipped.clear();
    return advance("replaceState");
  }
  if (panel.problem) return say(panel.problem);
  if (drafts.get(hand.shown.key) || !hand.shown.settled) await send();
  return advance();
}

async function pass() {
  const asked = await prompt($("#pass-dialog"));
  if (!asked) return;
  const draft = drafts.get(hand.shown.key);
  await send({ passed: asked.reason });
  if (draft) drafts.set(hand.shown.key, draft);
  $("#pass-dialog form").reset();
  return advance();
}

async function undo() {
  const last = saved.at(-1);
  if (!last) return say("You have nothing to undo in this tab. The log can undo any decision.");
  await outbox.send();
  if (outbox.waiting.length) return say("Undo must wait until your marks are saved.");
  const current = hand.shown;
  try {
    // The answer is held first, so that nobody else is handed it once it is unmarked.
    hand.show(await hand.fetch(last.key));
    await renew();
    await post(undoAddress, { batch: last.request, request: newId(), who: await marker() });
  } catch (error) {
    hand.show(current);
    if (!(error instanceof Unreachable)) forgetLastSave();
    throw error;
  }
  forgetLastSave();
  go(await hand.fetch(last.key));
  say("Your last save is undone.");
}

function editItem(item) {
  const form = $("#item-dialog form");
  form.reset();
  $("#item-dialog h2").textContent = item ? "Edit the item" : "Add an item";
  $("#item-failure").textContent = "";
  for (const field of ["id", "points", "note", "words"]) {
    form.elements[field].value = item?.[field] ?? "";
  }
  $("#item-dialog").showModal();
}

async function saveItem(event) {
  event.preventDefault();
  try {
    const change = { who: await marker(), request: newId() };
    await post(`${address}/items`, { ...fields(event.target), ...change });
    await renew();
    $("#item-dialog").close();
  } catch (error) {
    $("#item-failure").textContent = `Not saved. ${error.message}`;
  }
}

// Commands

const anywhere = {
  save,
  undo,
  forward,
  back: () => history.state?.place && history.back(),
  item: () => editItem(),
  help: () => $("#help-dialog").showModal(),
};
const onAnswer = {
  pass,
  toggle: (place) => panel.toggle(place),
  none: () => panel.toggleNone(),
  all: () => panel.chooseFullMarks(),
  reuse: () => panel.reuse(),
  comment: () => $("#comment").focus(),
  mark: () => $("#mark").select(),
  names: () => ((namesShown = !namesShown), showNames()),
};

listen((name, place) => (anywhere[name] ?? (hand.shown && onAnswer[name]))?.(place));
$("#item-dialog form").addEventListener("submit", saveItem);
addEventListener("popstate", () => run(followAddress));
addEventListener("pagehide", () => hand.release());
addEventListener("beforeunload", (event) => outbox.waiting.length && event.preventDefault());

run(async () => {
  await marker();
  await outbox.send();
  history.replaceState(history.state ?? { place: 0 }, "");
  setInterval(renew, RENEW_MS);
  showSaving();
  // The rubric comes with the news, and must be there before any answer is shown.
  if (location.hash) hand.show(await hand.fetch(keyInAddress()).catch(() => null));
  await renew();
  await (location.hash ? followAddress() : advance("replaceState"));
});
