// The line to the machine. Every number on the page comes from the other end of it.

import { element, sleep } from "./dom.js";
import { ask, notify } from "./messages.js";

/** The latest of each thing that the server tells. */
export const now = { layout: null, piles: null, frame: null, charts: null };

export const NO_ANSWER =
  "The machine does not answer. If marki console was started again, open its new link.";

const ARRAYS = { u1: Uint8Array, i1: Int8Array, i4: Int32Array, f4: Float32Array };
const [NO_SEAT, UNSAVED, TOO_SOON] = [401, 409, 429];
const RETRY_MS = 300;

const waiting = []; // controls, in the order in which they were worked
let begun = 0;
let ended = 0;
let joining = null;

function unpack(_, value) {
  if (!value?.dtype) return value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAYS[value.dtype](bytes.buffer);
}

async function request(path, values) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, values && { ...post, body: JSON.stringify(values) });
  if (response.status === TOO_SOON) await sleep(RETRY_MS);
  else if (response.status === NO_SEAT) await (joining ??= join().finally(() => (joining = null)));
  else return response;
  return request(path, values);
}

/** In a class: ask for a machine of this browser's own. */
async function join() {
  const response = await request("join", {});
  const { message } = await response.json();
  if (!response.ok) throw new Refusal(message);
  if ((await fetch("panel")).status === NO_SEAT) {
    throw new Refusal(
      "Allow this page its cookie, by which it finds your machine, and reload.",
      true,
    );
  }
  notify(message);
}

/** The server's own words for why it has nothing to show. A `lasting` one is not tried again. */
export class Refusal extends Error {
  constructor(message, lasting = false) {
    super(message);
    this.lasting = lasting;
  }
}

export async function view(path) {
  const response = await request(path);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return JSON.parse(await response.text(), unpack);
}

/** Work a control, after those before it. Resolves to its reply, whose `ok` says how it went. */
export async function control(name, values = {}) {
  const reply = await enqueue({ name, values });
  if (reply.status !== UNSAVED) return reply;
  const agreed = await ask("Not saved", [element("p", {}, reply.message)], "Discard it");
  return agreed ? control(name, { ...values, discard: true }) : reply;
}

/** A control that moves faster than it can be sent: only its latest position goes. */
export function dial(name, values) {
  const last = waiting.at(-1);
  if (last?.name === name && !last.sent) last.values = values;
  else enqueue({ name, values, isDial: true });
}

function enqueue(order) {
  begun++;
  dispatchEvent(new CustomEvent("control", { detail: order.name }));
  return new Promise((resolve) => {
    if (waiting.push(Object.assign(order, { resolve })) === 1) sendAll();
  });
}

async function sendAll() {
  for (let order; (order = waiting[0]); waiting.shift()) {
    order.sent = true;
    const reply = await send(order).catch(() => ({ message: NO_ANSWER }));
    if (order.name !== "touch") notify(reply.status === UNSAVED ? "" : reply.message, !reply.ok);
    ended++;
    dispatchEvent(new Event("controlled"));
    order.resolve(reply);
    if (order.isDial) await sleep(now.layout.frame_ms);
  }
}

async function send({ name, values }) {
  const response = await request(`control/${name}`, values);
  const { ok, status, headers } = response;
  const attached = headers.get("Content-Disposition");
  if (!attached) return { ok, status, ...(await response.json()) };
  return { ok, name: decodeURIComponent(attached.split("''")[1]), file: await response.blob() };
}

/** Returns a test of whether no control has been under way from now until then. */
export function watchControls() {
  const endedBefore = ended;
  return () => begun === endedBefore;
}

export const controlsEnded = () => ended;
