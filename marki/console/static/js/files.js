// Which machine is at the console, and the files that come and go.

import { $, element, write } from "./dom.js";
import { control, notify, now } from "./link.js";

const mayDiscard = () =>
  !now.frame.unsaved || confirm("What you did by hand is not saved. Leave this machine?");

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}

/** Send [path, file] pairs. Only a data set, which starts a new machine, needs asking about. */
async function upload(pairs) {
  const most = now.layout.upload_bytes;
  if (!pairs.length) return notify("There are no files in that.", true);
  if (pairs.reduce((bytes, [, file]) => bytes + file.size, 0) > most) {
    return notify(
      `The console takes up to ${most / 1e6} MB at a time. For more, name the folder when you start it: marki console FOLDER`,
      true,
    );
  }
  try {
    const files = [];
    for (const [path, file] of pairs) files.push({ path, data: await base64(file) });
    const answer = await control("upload", { files, discard: false });
    if (answer?.unsaved && mayDiscard()) await control("upload", { files, discard: true });
  } catch (error) {
    notify(error.message, true);
  }
}

async function* filesIn(entry) {
  if (entry.isFile)
    return yield [entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))];
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", !now.layout.kiosk);
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async (event) => {
  event.preventDefault(); // or the browser would leave the page for the file
  document.body.classList.remove("dropping");
  if (now.layout.kiosk) return;
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const pairs = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    if (entry?.isDirectory) for await (const pair of filesIn(entry)) pairs.push(pair);
    else pairs.push([file.name, file]);
  }
  upload(pairs);
});
addEventListener("contextmenu", (event) => now.layout.kiosk && event.preventDefault());

for (const kind of ["files", "folder"]) {
  $(`open-${kind}`).onclick = () => $(kind).click();
  $(kind).onchange = async ({ target }) => {
    await upload([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  };
}

$("machines").onchange = ({ target }) => {
  const [name, values] = JSON.parse(target.value);
  target.selectedIndex = 0;
  if (mayDiscard()) control(name, values);
};
$("save").onclick = () => control("save");
$("start-over").onclick = () => control("blank");
$("practise").onclick = () =>
  control(now.frame.goal === "end" && !now.frame.demonstrating ? "pause" : "run");

export function layout({ kiosk, title, notes, scenarios, runs }) {
  document.body.classList.toggle("kiosk", kiosk);
  write($("title"), title);
  write($("notes"), notes);
  const group = (label, opener, names) =>
    element(
      "optgroup",
      { label, hidden: !names.length },
      ...names.map((name) => new Option(name, JSON.stringify([opener, { name }]))),
    );
  $("machines").replaceChildren(
    element("option", { text: "Machine…", disabled: true }),
    new Option("Blank, to teach by hand", JSON.stringify(["blank", {}])),
    group("Scenarios", "scenario", scenarios),
    group("Saved runs", "open_run", runs),
  );
  $("machines").selectedIndex = 0;
}

export function frame({ goal, demonstrating, weights_sha256 }) {
  write($("practise"), goal === "end" && !demonstrating ? "Pause" : "Let it practise");
  if (demonstrating && !$("notice").hidden) notify();
  $("practise").toggleAttribute("hidden", demonstrating || !now.layout.tray);
  write($("sha"), goal === "stop" ? weights_sha256 : "changing");
}
