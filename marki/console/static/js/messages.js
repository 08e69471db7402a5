// What the page tells the user, and what it asks.

import { $, write } from "./dom.js";

const SHORT_LETTERS = 60; // good news that is no longer than this goes away by itself
const SHORT_MS = 4000;

let fading;

export function notify(message, refusal = false) {
  clearTimeout(fading);
  $("notice").hidden = !message;
  $("notice").classList.toggle("refusal", refusal);
  write($("notice-text"), message ?? "");
  const passing = message?.length <= SHORT_LETTERS && !refusal && !message.startsWith("Saved");
  if (passing) fading = setTimeout(notify, SHORT_MS);
}

$("dismiss").onclick = () => notify();

let answer = () => {};

/** Resolves to the value of the button that closed the dialog: "" if it was cancelled. */
export function ask(title, body, agreement) {
  withdraw();
  write($("dialog-title"), title);
  $("dialog-body").replaceChildren(...body);
  write($("agree"), agreement ?? "");
  $("agree").hidden = !agreement;
  $("dialog").showModal();
  if (!$("dialog-body").querySelector("input, button")) $("cancel").focus();
  return new Promise((resolve) => (answer = resolve));
}

/** Close the dialog. Its question resolves to null. */
export function withdraw() {
  answer(null);
  $("dialog").close();
}

$("dialog").onsubmit = ({ submitter }) => answer(submitter.value);
$("dialog").oncancel = () => answer("");
