// The locked note: its encryption and its stored form.

/** @typedef {import("./vendor/bkg/index.js").Bytes} Bytes */
/** @typedef {{ template: Bytes, iv: Bytes, note: Bytes }} Vault */

const STORAGE_KEY = "bkg-note";

/** @type {(key: Bytes, template: Bytes, text: string) => Promise<Vault>} */
export async function encrypt(key, template, text) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const note = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await aes(key), new TextEncoder().encode(text));
  return { template, iv, note: new Uint8Array(note) };
}

/** Fails under any other key. @type {(key: Bytes, vault: Vault) => Promise<string>} */
export async function decrypt(key, { iv, note }) {
  return new TextDecoder().decode(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await aes(key), note));
}

/** The stored text, which is also what is exported, or null. */
export function stored() {
  return localStorage.getItem(STORAGE_KEY);
}

/** Stores a note, unless there is another than the one that it is `replacing`. Gives the new text.
 * @type {(vault: Vault, replacing: string | null) => string} */
export function store(vault, replacing) {
  if (![replacing, null].includes(stored()))
    throw new Error("Another tab has changed the saved note, so this was not saved. Copy what you want to keep.");
  try {
    localStorage.setItem(STORAGE_KEY, textOf(vault));
  } catch {
    throw new Error("The note was not saved: this browser has no room for it.");
  }
  // The browser may refuse, or ask first. The exported copy is what lasts either way.
  navigator.storage?.persist?.().catch(() => {});
  return textOf(vault);
}

/** The same in place of any other note, if the person agrees after this `warning`.
 * @type {(vault: Vault, warning: string) => string} */
export function storeInstead(vault, warning) {
  const old = stored();
  const question = `Replace the note that this browser has? Unless you exported it, it is lost for good. ${warning}`;
  if (old !== null && old !== textOf(vault) && !confirm(question))
    throw new Error("The old note is kept, and this one was not saved.");
  return store(vault, old);
}

/** @type {(text: string | null) => Vault} */
export function parse(text) {
  try {
    const { template, iv, note } = JSON.parse(text ?? "");
    // The recovery code opens a note whose template is damaged. The note ends in a tag of 16 bytes.
    if (/^[\da-f]{24}$/i.test(iv) && /^[\da-f]{32,}$/i.test(note) && note.length % 2 === 0) {
      return { template: fromHex(template), iv: fromHex(iv), note: fromHex(note) };
    }
  } catch {}
  throw new Error("This is not a note from this page, or it is damaged.");
}

/** @param {Vault} vault */
function textOf({ template, iv, note }) {
  return JSON.stringify({ template: toHex(template), iv: toHex(iv), note: toHex(note) });
}

/** @param {Bytes} key */
function aes(key) {
  return crypto.subtle.importKey("raw", key, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** @param {Bytes} bytes */
function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} digits */
export function fromHex(digits) {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
