// Small helpers for the page. Users' text only ever goes in as text.

export const $ = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set properties, but spare the browser the work for those that are the same. */
export function set(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (target[name] !== value) target[name] = value;
  }
}

export const write = (target, text) => set(target, { textContent: String(text) });

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)} %`;

export function signed(number, places = 2) {
  const digits = Math.abs(number).toFixed(places);
  return (Number(digits) === 0 ? "" : number < 0 ? "−" : "+") + digits;
}

export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
