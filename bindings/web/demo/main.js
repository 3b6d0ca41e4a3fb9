// The page's steps: lock a note, show its recovery code, open it, and read it.

import { Pad } from "./pad.js";
import { $, busy, make, on } from "./page.js";
import * as vault from "./vault.js";
import { enroll, inspect, keyGen, load, MismatchError, RefusedError } from "./vendor/bkg/index.js";

/** @typedef {NonNullable<ReturnType<Pad["take"]>>} Writing */

const lockPad = new Pad($("lock-pad"));
const openPad = new Pad($("open-pad"));
/** @type {Writing[]} */
let samples = [];
/** The latest two tries at opening, newest first. @type {Writing[]} */
let tries = [];

/** Shows one step, and forgets every secret of the others. @param {"lock" | "locked" | "open" | "read"} step */
function show(step) {
  [samples, tries] = [[], []];
  for (const pad of [lockPad, openPad]) pad.take();
  for (const form of document.forms) form.reset();
  for (const text of document.querySelectorAll("#code, #note, [role=alert]")) text.textContent = "";
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== step;
  $("export").hidden = $("back").hidden = vault.stored() === null;
  // Leaving these steps would lose the samples, or the recovery code.
  $("new").hidden = step === "lock" || step === "locked";
  $("import").hidden = step === "locked";
  showSamples();
  $(step).querySelector("h2")?.focus();
}

function showSamples() {
  const pictures = samples.map(({ picture }, index) => make("img", { src: picture, alt: `Sample ${index + 1}` }));
  $("samples").replaceChildren(...pictures);
  $("count").textContent =
    samples.length < 10 ? `Kept ${samples.length} of 10.` : `Kept ${samples.length}. That is enough.`;
}

function keepSample() {
  const writing = lockPad.take();
  if (writing) samples.push(writing);
  showSamples();
}

async function lock() {
  keepSample();
  const password = $("new-password").value;
  if (password !== $("again").value) throw new Error("The two passwords differ.");
  const strokes = samples.map((writing) => writing.strokes);
  const { key, template, estimate, advice } = await busy((control) => enroll(strokes, { password, ...control })).catch(
    explainRefusal,
  );
  if (!vault.store(await vault.encrypt(key, template, $("text").value))) return;
  show("locked");
  $("code").textContent = vault.recoveryCode(key);
  $("estimate").textContent = describe(estimate);
  $("advice").replaceChildren(...advice.map((textContent) => make("li", { textContent })));
}

/** @type {(error: unknown) => never} */
function explainRefusal(error) {
  if (!(error instanceof RefusedError)) throw error;
  if (error.reason === "too-few-samples") throw new Error("Write your phrase at least three times, and keep each one.");
  throw new Error(`The note was not locked: ${error.message}. Undo the samples that you want to write again.`);
}

/** @param {import("./vendor/bkg/index.js").Estimate | null} estimate */
function describe(estimate) {
  const lead = "Your password does most of the protecting.";
  if (!estimate) return `${lead} This writing is too unusual to judge, so count on the password alone.`;
  const format = new Intl.NumberFormat("en", {
    notation: "compact",
    compactDisplay: "long",
    maximumSignificantDigits: 1,
  });
  const [known, secret] = [estimate.bits, estimate.secretWordsBits ?? 0].map((bits) => format.format(2 ** bits));
  return `${lead} Someone who has this note and your password must still guess your writing. That takes about ${known} guesses if they know the phrase, and ${secret} if they do not. A computer makes tens of millions a second. These are estimates, from other people's handwriting.`;
}

async function open() {
  const writing = openPad.take();
  if (writing) tries = [writing, ...tries].slice(0, 2);
  if (tries.length === 0) throw new Error("Write your phrase first.");
  const [locked, password] = [vault.parse(vault.stored()), $("password").value];
  const strokes = tries.map((attempt) => attempt.strokes);
  const { key } = await busy((control) => keyGen(locked.template, strokes, { password, ...control })).catch((error) => {
    if (!(error instanceof MismatchError)) throw error;
    throw new Error(
      "That did not open it. Check the password, and write your phrase once more. Both tries will be used.",
    );
  });
  await read(key, locked, "The lock opened, but the note is damaged.");
}

/** @type {(key: vault.Bytes, locked: vault.Vault, problem: string) => Promise<void>} */
async function read(key, locked, problem) {
  const text = await vault.decrypt(key, locked).catch(() => Promise.reject(new Error(problem)));
  show("read");
  $("note").textContent = text;
}

function exportNote() {
  const href = URL.createObjectURL(new Blob([vault.stored() ?? ""], { type: "application/json" }));
  make("a", { href, download: "locked-note.json" }).click();
}

async function importNote() {
  const text = await $("file").files?.[0]?.text();
  $("file").value = "";
  if (text === undefined) return;
  const locked = vault.parse(text);
  // A damaged lock is no reason to refuse the note, which its recovery code still opens.
  const isWhole = await inspect(locked.template).then(
    ({ secret }) => secret === "password",
    () => false,
  );
  if (!vault.store(locked)) return;
  show("open");
  if (!isWhole) throw new Error("The note was imported, but its lock is damaged. Use the recovery code.");
}

on("add", "click", "lock-problem", keepSample);
on("lock-clear", "click", "lock-problem", () => lockPad.take());
on("undo", "click", "lock-problem", () => {
  samples.pop();
  showSamples();
});
on("lock-form", "submit", "lock-problem", lock);
on("open-clear", "click", "open-problem", () => openPad.take());
on("open-form", "submit", "open-problem", open);
on("recover-form", "submit", "recover-problem", () =>
  read(vault.keyOf($("recovery").value), vault.parse(vault.stored()), "That is not this note's recovery code."),
);
for (const id of ["back", "done", "close"]) on(id, "click", "tools-problem", () => show("open"));
on("new", "click", "tools-problem", () => show("lock"));
on("export", "click", "tools-problem", exportNote);
on("import", "click", "tools-problem", () => $("file").click());
on("file", "change", "tools-problem", importNote);

try {
  if (!isSecureContext) throw new Error("browsers encrypt only on localhost or over https");
  await load();
  show(vault.stored() === null ? "lock" : "open");
  [$("loading").hidden, $("tools").hidden] = [true, false];
} catch (error) {
  $("loading").textContent = `This page cannot start: ${/** @type {Error} */ (error).message}.`;
}
