// What the library finds, in words for someone who has never heard of it.

/** About what one computer does. */
const GUESSES_A_SECOND = 1e8;

/** @type {Partial<Record<import("./vendor/bkg/index.js").Refusal, string>>} */
const REFUSALS = {
  "too-few-samples": "write your phrase at least three times, and keep each one",
  "simple-figure": "this is a simple figure, which a stranger could draw; write a few words",
  unusual: "this does not look like handwriting; write a few words at your usual pace",
  typical: "this writing would be too easy to guess; try a longer phrase",
  inconsistent: "the samples differ too much; remove the odd ones, and write the same words the same way",
};

/** @param {import("./vendor/bkg/index.js").RefusedError} error */
export function explain(error) {
  return `The note was not locked: ${REFUSALS[error.reason] ?? error.message}.`;
}

/** @param {import("./vendor/bkg/index.js").Estimate | null} estimate */
export function describe(estimate) {
  if (!estimate) return ["This writing is too unusual to judge, so count on the password alone."];
  return [
    `If they know the phrase, or have seen you write it, that takes ${effort(estimate.bits)}.`,
    `If they do not, it takes ${effort(estimate.secretWordsBits ?? 0)}.`,
    "These are estimates from other people's signatures, so nearly everyone is told the same. A short or common phrase is weaker.",
  ];
}

/** @param {number} bits */
function effort(bits) {
  const format = new Intl.NumberFormat("en", {
    notation: "compact",
    compactDisplay: "long",
    maximumSignificantDigits: 1,
  });
  const seconds = 2 ** bits / GUESSES_A_SECOND;
  const limits = Object.entries({ "no time at all": 1, seconds: 60, minutes: 3600, hours: 86400 });
  const time = limits.find(([, limit]) => seconds < limit)?.[0] ?? "days";
  return `about ${format.format(2 ** bits)} guesses: ${time} for one computer`;
}
