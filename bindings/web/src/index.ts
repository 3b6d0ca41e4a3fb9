// Derives a key from handwriting or an embedding, and a second secret. No sample leaves the device.

import { InputError } from "./errors.js";
import type { Attempt, WireSecret } from "./messages.js";
import { type Control, run } from "./run.js";
import { bytesOf, type Sample, wireSamples } from "./samples.js";

export type { Refusal } from "./errors.js";
export { BkgError, InputError, MismatchError, RefusedError, TemplateError } from "./errors.js";
export { type Control, load } from "./run.js";
export type { Bits, Embedding, PadData, PenFile, Point, Sample, Strokes } from "./samples.js";

/** Bytes that WebCrypto takes as they are. */
export type Bytes = ReturnType<Uint8Array["slice"]>;

/**
 * The second secret: a password, or a device key of 32 random bytes. With `noSecret`, anyone who steals
 * the template can search for the key.
 */
export type Secret = { password: string } | { deviceKey: Uint8Array } | { noSecret: true };

/** log2 of the guesses that an attacker needs, if they have the template and the second secret. */
export interface Estimate {
  /** The figure to rely on. For handwriting, the attacker also knows the words. */
  bits: number;
  /** For handwriting, the figure while the words stay secret. */
  secretWordsBits: number | null;
  basis: "executed" | "measured" | "extrapolated";
}

export interface Enrolled {
  /** 32 random bytes. Do not store them beside the template. Written down, they are the recovery code. */
  key: Bytes;
  /** Store this. Without it, or the key written down, the key is lost. */
  template: Bytes;
  /** `null` if the samples are too unusual to judge. */
  estimate: Estimate | null;
  /** The estimate and any advice, in sentences. */
  advice: string[];
}

export interface Opened {
  key: Bytes;
  /** The share of its search that the match took. If it is often over 0.1, refresh the template. */
  budgetUsed: number;
}

export interface Refreshed {
  /** The same key as before. */
  key: Bytes;
  /** Store this in the old one's place. Old copies still open as they did. */
  template: Bytes;
}

export interface Inspection {
  scheme: string;
  /** What opens it, if it is a lock's template. */
  secret: "password" | "deviceKey" | "none" | null;
  holds: string[];
  givesAway: string[];
}

export interface EnrollOptions {
  /** A profile from `bkg calibrate`, which embeddings and bits need. Handwriting has one built in. */
  profile?: Uint8Array;
  /** An existing key to bind, in place of a fresh one. */
  key?: Uint8Array;
}

export interface RefreshOptions {
  /** Whether the template moves towards the samples, as it does by default. */
  follow?: boolean;
  /** Puts the new template behind another second secret. */
  newSecret?: Secret;
}

/**
 * Locks a fresh key under one person's samples. Give at least three of one private phrase, and ten if
 * you can. Weak or inconsistent ones throw a `RefusedError`.
 */
export async function enroll(samples: readonly Sample[], options: Secret & EnrollOptions & Control): Promise<Enrolled> {
  const attempt = attemptOf(samples, options, ["profile", "key"]);
  const [profile, key] = [optionalBytes(options.profile, "profile"), optionalBytes(options.key, "key")];
  return run({ call: "enroll", ...attempt, profile, key }, options);
}

/**
 * The template's key, if one of `samples` or their mean is near enough. Wrong samples and a wrong secret
 * both throw a `MismatchError`. Owners miss now and then, so pass their next try with the earlier one.
 */
export async function keyGen(
  template: Uint8Array,
  samples: readonly Sample[],
  options: Secret & Control,
): Promise<Opened> {
  const attempt = attemptOf(samples, options, []);
  return run({ call: "keyGen", ...attempt, template: bytesOf(template, "template") }, options);
}

/** Opens a template as `keyGen` does, and makes a new one for the same key. */
export async function refresh(
  template: Uint8Array,
  samples: readonly Sample[],
  options: Secret & RefreshOptions & Control,
): Promise<Refreshed> {
  const attempt = attemptOf(samples, options, ["follow", "newSecret"]);
  const changes = {
    follow: options.follow ?? true,
    newSecret: options.newSecret === undefined ? undefined : wireSecret(options.newSecret),
  };
  return run({ call: "refresh", ...attempt, ...changes, template: bytesOf(template, "template") }, options);
}

/** Says what a template or profile holds, and what it gives away. It needs no secret. */
export async function inspect(stored: Uint8Array, control: Control = {}): Promise<Inspection> {
  return run({ call: "inspect", stored: bytesOf(stored, "a template or profile") }, control);
}

/** A misspelt option is refused, since `newPassword` would silently leave the old one in place. */
function attemptOf(samples: readonly Sample[], options: Secret, own: string[]): Attempt {
  const known = ["password", "deviceKey", "noSecret", ...own, "signal", "onProgress"];
  const unknown = Object.keys(Object(options)).find((name) => !known.includes(name));
  if (typeof options === "object" && unknown)
    throw new InputError(`there is no option ${unknown}; there are ${known.join(", ")}`);
  return { samples: wireSamples(samples), secret: wireSecret(options) };
}

function wireSecret(secret: Secret | undefined): WireSecret {
  const { password, deviceKey, noSecret }: WireSecret = secret ?? {};
  if (password !== undefined && typeof password !== "string") throw new InputError("password must be a string");
  if (password === undefined && deviceKey === undefined && noSecret !== true) {
    throw new InputError("give exactly one of password, deviceKey and noSecret");
  }
  return { password, deviceKey: optionalBytes(deviceKey, "deviceKey"), noSecret };
}

function optionalBytes(value: unknown, name: string): Uint8Array | undefined {
  return value === undefined ? undefined : bytesOf(value, name);
}
