// The page's steps: lock a note, show its recovery code, open it, and read it.

import { Pad } from "./pad.js";
import { $, busy, make, on } from "./page.js";
import * as vault from "./vault.js";
import { enroll, inspect, keyGen, load, MismatchError, RefusedError, TemplateError } from "./vendor/bkg/index.js";
import { describe, explain } from "./wording.js";

/** @typedef {NonNullable<ReturnType<Pad["take"]>>} Writing */

const lockPad = new Pad($("lock-pad"));
const openPad = new Pad($("open-pad"));
/** @type {Writing[]} */
let samples = [];
/** The latest two tries at opening, newest first. @type {Writing[]} */
let tries = [];

const hasDraft = () => samples.length > 0 || $("text").value !== "";
const mayLeave = () => !hasDraft() || confirm("Discard the samples and the note that you have not locked yet?");

/** Shows one step, and forgets every secret of the others. @param {"lock" | "locked" | "open" | "read"} step */
function show(step) {
  [samples, tries] = [[], []];
  for (const pad of [lockPad, openPad]) pad.take();
  for (const form of document.forms) form.reset();
  for (const text of document.querySelectorAll(".code, #note, [role=alert]")) text.textContent = "";
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== step;
  $("new").hidden = step === "lock" || step === "locked";
  $("import").hidden = step === "locked";
  showState();
  $(step).querySelector("h2")?.focus();
}

function showState() {
  $("export").hidden = $("back").hidden = vault.stored() === null;
  const buttons = samples.map((sample, index) => {
    const button = make("button", { type: "button", title: `Remove sample ${index + 1}` });
    button.append(make("img", { src: sample.picture, alt: button.title }));
    button.onclick = () => remove(index);
    return button;
  });
  $("samples").replaceChildren(...buttons);
  const count = samples.length < 10 ? `Kept ${samples.length} of 10.` : `Kept ${samples.length}. That is enough.`;
  $("count").textContent = samples.length > 0 ? `${count} Press one to remove it.` : count;
}

function keep() {
  const writing = lockPad.take();
  if (!writing) throw new Error("Write your whole phrase in the box first.");
  samples.push(writing);
  showState();
}

/** @param {number} index */
function remove(index) {
  samples.splice(index, 1);
  showState();
  $("undo").focus();
}

async function lock() {
  if (!lockPad.isEmpty()) throw new Error("There is still writing in the box. Keep it or clear it.");
  const password = $("new-password").value;
  if (password !== $("again").value) throw new Error("The two passwords differ.");
  const strokes = samples.map((writing) => writing.strokes);
  const { key, template, estimate } = await busy((control) => enroll(strokes, { password, ...control })).catch(
    (error) => {
      throw error instanceof RefusedError ? new Error(explain(error)) : error;
    },
  );
  vault.store(await vault.encrypt(key, template, $("text").value));
  show("locked");
  $("code").textContent = vault.recoveryCode(key);
  $("estimate").replaceChildren(...describe(estimate).map((textContent) => make("li", { textContent })));
}

async function open() {
  const writing = openPad.take();
  if (writing) tries = [writing, ...tries].slice(0, 2);
  if (tries.length === 0) throw new Error("Write your phrase first.");
  const [locked, password] = [vault.parse(vault.stored()), $("password").value];
  const strokes = tries.map((attempt) => attempt.strokes);
  const { key } = await busy((control) => keyGen(locked.template, strokes, { password, ...control })).catch((error) => {
    if (error instanceof TemplateError) throw new Error("This note's lock is damaged. Use the recovery code.");
    if (!(error instanceof MismatchError)) throw error;
    throw new Error(
      "That did not open it. Your try is kept: correct the password, or write the phrase again and both will be used.",
    );
  });
  await read(key, locked, "The lock opened, but the note is damaged.");
}

/** @type {(key: vault.Bytes, locked: vault.Vault, problem: string) => Promise<void>} */
async function read(key, locked, problem) {
  const text = await vault.decrypt(key, locked).catch(() => Promise.reject(new Error(problem)));
  show("read");
  $("note").textContent = text;
  $("code-again").textContent = vault.recoveryCode(key);
}

function exportNote() {
  const text = vault.stored();
  if (text === null) throw new Error("This browser has no note any more.");
  make("a", { href: URL.createObjectURL(new Blob([text])), download: "locked-note.json" }).click();
}

async function importNote() {
  const text = await $("file").files?.[0]?.text();
  $("file").value = "";
  if (text === undefined) return;
  const locked = vault.parse(text);
  const isWhole = await inspect(locked.template).then(
    ({ secret }) => secret === "password",
    () => false,
  );
  if (!isWhole && !confirm("This file's lock is damaged, so at best its recovery code opens it. Import it anyway?"))
    return;
  if (!mayLeave()) return;
  vault.store(locked);
  show("open");
  $("tools-problem").textContent = "The note was imported.";
}

on("add", "click", "lock-problem", keep);
on("lock-clear", "click", "lock-problem", () => lockPad.take());
on("undo", "click", "lock-problem", () => remove(-1));
on("lock-form", "submit", "lock-problem", lock);
on("open-clear", "click", "open-problem", () => {
  // A second press, on an empty box, forgets the earlier tries.
  if (!openPad.take()) tries = [];
});
on("open-form", "submit", "open-problem", open);
on("recover-form", "submit", "recover-problem", () =>
  read(vault.keyOf($("recovery").value), vault.parse(vault.stored()), "That is not this note's recovery code."),
);
for (const id of ["back", "done", "close"]) on(id, "click", "tools-problem", () => mayLeave() && show("open"));
on("new", "click", "tools-problem", () => show("lock"));
on("export", "click", "tools-problem", exportNote);
on("import", "click", "tools-problem", () => $("file").click());
on("file", "change", "tools-problem", importNote);
addEventListener("beforeunload", (event) => (hasDraft() || !$("locked").hidden) && event.preventDefault());
addEventListener("storage", () => {
  if (hasDraft()) showState();
  else show(vault.stored() === null ? "lock" : "open");
  $("tools-problem").textContent = "Another tab has changed the note that this browser keeps.";
});

try {
  if (!isSecureContext) throw new Error("browsers encrypt only on localhost or over https");
  await load();
  show(vault.stored() === null ? "lock" : "open");
  [$("loading").hidden, $("tools").hidden] = [true, false];
} catch (error) {
  const { name, message } = /** @type {Error} */ (error);
  $("loading").textContent =
    `This page cannot start: ${name === "SecurityError" ? "this browser lets it store nothing" : message}.`;
}
