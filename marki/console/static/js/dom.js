// Small helpers for the page. Users' text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set an element's text, but spare the browser the work when it is the same. */
export function write(target, text) {
  if (target.textContent !== String(text)) target.textContent = text;
}

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function signed(number, places = 2) {
  const digits = Math.abs(number).toFixed(places);
  return (Number(digits) === 0 ? "" : number < 0 ? "−" : "+") + digits;
}

export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
