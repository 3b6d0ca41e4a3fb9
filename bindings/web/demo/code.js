// The recovery code, as it is shown and as it is typed.

import { fromHex } from "./vault.js";
import { keyFrom, recoveryCode } from "./vendor/bkg/index.js";

/** The code in groups of four. @param {Uint8Array} key */
export async function shownCode(key) {
  return (await recoveryCode(key)).replace(/(.{4})(?!$)/g, "$1 ");
}

/** The key, and what to say if it does not open the note. @param {string} typed */
export async function readCode(typed) {
  // Older codes, which people still have on paper, are the key in hex, with no checksum.
  const digits = typed.replace(/[\s-]/g, "").replace(/o/gi, "0").replace(/[il]/gi, "1");
  if (/^[\da-f]{32,}$/i.test(digits)) {
    if (digits.length !== 64)
      throw new Error(`A code of this older kind has 64 characters, and this has ${digits.length}.`);
    return {
      key: fromHex(digits),
      problem: "That does not open this note. The code is mistyped or another note's, or the note is damaged.",
    };
  }
  return {
    key: await keyFrom(typed),
    problem:
      "That code is typed correctly, but does not open this note. It is another note's code, or this note is damaged.",
  };
}
