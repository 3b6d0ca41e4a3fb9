// The locked note: its encryption, its stored form and its recovery code.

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

/** It asks before it replaces another note. @param {Vault} vault */
export function store({ template, iv, note }) {
  const text = JSON.stringify({ template: toHex(template), iv: toHex(iv), note: toHex(note) });
  const question = "Replace the note that this browser has? Unless you exported it, it will be lost for good.";
  if (stored() !== null && stored() !== text && !confirm(question))
    throw new Error("The old note is kept, and this one was not saved.");
  try {
    localStorage.setItem(STORAGE_KEY, text);
  } catch {
    throw new Error("The note was not saved: this browser has no room for it.");
  }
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

/** The key in groups of four digits. @param {Bytes} key */
export function recoveryCode(key) {
  return toHex(key).replace(/(.{4})(?!$)/g, "$1 ");
}

/** Spaces and dashes are ignored, and letters that are easily misread count as their digits. @param {string} code */
export function keyOf(code) {
  const digits = code.replace(/[\s-]/g, "").replace(/o/gi, "0").replace(/[il]/gi, "1");
  const stray = digits.match(/[^\da-f]/iu);
  if (stray) throw new Error(`A recovery code has only 0 to 9 and a to f, and this has "${stray[0]}".`);
  if (digits.length !== 64) throw new Error(`A recovery code has 64 characters, and this has ${digits.length}.`);
  return fromHex(digits);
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
function fromHex(digits) {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
