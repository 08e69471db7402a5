// A browser sends no click while another finger rests on the glass, so the page sends its own.

const [TAP_PX, TAP_MS] = [12, 600];

const fingers = new Map(); // the event with which each came down
const shared = new WeakSet(); // those of the events whose finger had company
let clickedMs = -Infinity;

addEventListener("pointerdown", (event) => {
  if (event.pointerType !== "touch") return;
  if (event.isPrimary) fingers.clear();
  fingers.set(event.pointerId, event);
  if (fingers.size > 1) fingers.forEach((down) => shared.add(down));
});

addEventListener("pointerup", ({ pointerId, target, clientX, clientY, timeStamp }) => {
  const down = fingers.get(pointerId);
  fingers.delete(pointerId);
  if (!shared.has(down) || timeStamp - down.timeStamp > TAP_MS) return;
  if (Math.hypot(clientX - down.clientX, clientY - down.clientY) > TAP_PX) return;
  clickedMs = timeStamp;
  target.closest("button")?.click();
});

addEventListener("pointercancel", ({ pointerId }) => fingers.delete(pointerId));

/** Should a browser send its click after all, that one does not count. */
function dropEcho(event) {
  if (event.isTrusted && event.timeStamp < clickedMs + 100) event.stopPropagation();
}

addEventListener("click", dropEcho, { capture: true });
