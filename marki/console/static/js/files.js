// Which machine is at the console, and the files that come and go.

import { $, counted, element } from "./dom.js";
import { control, now, view } from "./link.js";
import { ask, notify } from "./messages.js";

const takesFiles = () => now.layout && now.layout.role !== "visitor";

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}

/** Send [path, file] pairs. */
async function upload(pairs) {
  const { upload_bytes, role } = now.layout;
  if (!pairs.length) return notify("There are no files in that.", true);
  if (pairs.reduce((bytes, [, file]) => bytes + file.size, 0) > upload_bytes) {
    const remedy =
      role === "student" ? "Send fewer." : "For more, start it as: marki console FOLDER";
    return notify(`The page takes up to ${upload_bytes / 1e6} MB at a time. ${remedy}`, true);
  }
  const files = [];
  try {
    for (const [path, file] of pairs) {
      notify(`Reading file ${files.length + 1} of ${pairs.length}…`);
      files.push({ path, data: await base64(file) });
    }
  } catch (error) {
    return notify(error.message, true);
  }
  notify(`Sending ${counted(files.length, "file")}…`);
  for (let settings = {}; settings;) {
    settings = await moreSettings(await control("upload", { files, settings }), settings);
  }
}

/** Where a reader of data wants a setting, ask for it. Resolves to all so far, or to null. */
async function moreSettings({ message, settings: wanted = {} }, given) {
  if (!Object.keys(wanted).length || now.layout.role === "student") return null;
  notify();
  const fields = Object.keys(wanted).map((name) =>
    element("input", { name, className: "field", value: given[name] ?? "", autocomplete: "off" }),
  );
  const labels = fields.map((field) =>
    element("label", {}, element("b", {}, field.name), wanted[field.name], field),
  );
  const body = [element("p", {}, message), ...labels];
  if (!(await ask("A question about these files", body, "Try again"))) return null;
  const answers = {
    ...given,
    ...Object.fromEntries(fields.map(({ name, value }) => [name, value])),
  };
  return Object.fromEntries(Object.entries(answers).filter(([, value]) => value.trim()));
}

async function* filesIn(entry) {
  if (entry.isFile) {
    return yield [entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))];
  }
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", takesFiles());
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async (event) => {
  event.preventDefault(); // or the browser would leave the page for the file
  document.body.classList.remove("dropping");
  if (!takesFiles()) return;
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const pairs = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    if (entry?.isDirectory) for await (const pair of filesIn(entry)) pairs.push(pair);
    else pairs.push([file.name, file]);
  }
  upload(pairs);
});

for (const kind of ["files", "folder"]) {
  $(`open-${kind}`).onclick = () => $(kind).click();
  $(kind).onchange = async ({ target }) => {
    await upload([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  };
}

$("choose").onclick = async () => {
  const { scenarios, runs } = await view("machines");
  const choice = (order, name, title = "") =>
    element("button", { value: JSON.stringify(order) }, element("b", {}, name), " ", title);
  const group = (title, choices) =>
    choices.length
      ? [element("h3", {}, title), element("div", { className: "choices" }, ...choices)]
      : [];
  const chosen = await ask("Choose a machine", [
    ...group("To teach by hand", [choice(["blank"], "Blank", "It knows nothing yet")]),
    ...group(
      "Saved runs",
      runs.map((name) => choice(["open_run", { name }], name)),
    ),
    ...group(
      "Scenarios",
      Object.entries(scenarios).map(([name, title]) => choice(["scenario", { name }], name, title)),
    ),
  ]);
  if (chosen) control(...JSON.parse(chosen));
};

$("start-over").onclick = () => control("blank");
$("save").onclick = () => control("save");
$("download").onclick = async ({ target }) => {
  target.disabled = true;
  const { name, file } = await control("download");
  target.disabled = false;
  if (file) element("a", { href: URL.createObjectURL(file), download: name }).click();
};

// On a narrow screen, those keys are a menu, which any press closes.
addEventListener("click", ({ target }) => {
  $("menu").ariaExpanded = target === $("menu") && $("menu").ariaExpanded !== "true";
});

export function layout({ role }) {
  $("files").accept = role === "student" ? "image/*,.csv" : "";
}
