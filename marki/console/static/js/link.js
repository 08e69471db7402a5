// The line to the machine. Every number on the page comes from the other end of it.

import { $, write } from "./dom.js";

/** The latest of each thing that the server tells. */
export const now = { layout: null, frame: null };

const ARRAYS = { u1: Uint8Array, i1: Int8Array, i4: Int32Array, f4: Float32Array };
const BUSY_AFTER_MS = 400;

let queue = Promise.resolve();
let begun = 0;
let ended = 0;
const sleepers = new Set();

function unpack(_, value) {
  if (!value?.dtype) return value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAYS[value.dtype](bytes.buffer);
}

/** `settled` says that no control was under way, so that dials may be set from the answer. */
export async function view(name) {
  const endedBefore = ended;
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return { ...JSON.parse(await response.text(), unpack), settled: begun === endedBefore };
}

/** Work a control, after those before it. Resolves to its answer, or to null if it is refused. */
export function control(name, values = {}) {
  begun++;
  queue = queue.then(async () => {
    const busy = setTimeout(() => document.body.classList.add("busy"), BUSY_AFTER_MS);
    try {
      const response = await fetch(`control/${name}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(typeof values === "function" ? values() : values),
      });
      const answer = await response.json();
      notify(answer.message, !response.ok);
      return response.ok ? answer : null;
    } catch {
      notify("The machine did not answer. See the terminal where marki console runs.", true);
      return null;
    } finally {
      clearTimeout(busy);
      document.body.classList.remove("busy");
      ended++;
      sleepers.forEach((wake) => wake());
    }
  });
  return queue;
}

/** A control for things that move faster than they can be sent: only the latest position goes. */
export function dial(name, read, done = () => {}) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    control(name, () => {
      waiting = false;
      return read();
    }).then(done);
  };
}

/** Wait, but no longer than until a control has been worked. */
export function doze(milliseconds) {
  return new Promise((resolve) => {
    const wake = () => resolve(sleepers.delete(wake));
    sleepers.add(wake);
    setTimeout(wake, milliseconds);
  });
}

export const controlsWorked = () => ended;

export function notify(message, refusal = false) {
  $("notice").hidden = !message;
  $("notice").classList.toggle("refusal", refusal);
  write($("notice-text"), message ?? "");
}

$("dismiss").onclick = () => notify();
