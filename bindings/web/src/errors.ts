import type { Failure } from "./messages.js";

/** Anything that bkg throws. Alone, it is a fault of the system, such as too little memory. */
export class BkgError extends Error {
  override name = "BkgError";
}

/** The samples or the second secret are wrong. It never says which. */
export class MismatchError extends BkgError {
  override name = "MismatchError";
}

/** Why an enrolment is refused. */
export type Refusal =
  "too-few-samples" | "simple-figure" | "unusual" | "typical" | "inconsistent" | "masked" | "patterned" | "other";

/** The samples would give a weak or an unusable key. The message tells the person what to do. */
export class RefusedError extends BkgError {
  override name = "RefusedError";
  readonly reason: Refusal;

  constructor(message: string, reason: Refusal) {
    super(message);
    this.reason = reason;
  }
}

/** A template or profile is damaged, of another kind, or from a later release. */
export class TemplateError extends BkgError {
  override name = "TemplateError";
}

/** A sample or an option cannot be used. */
export class InputError extends BkgError {
  override name = "InputError";
}

export function errorOf({ kind, message, reason }: Failure): BkgError {
  if (kind === "refused") return new RefusedError(message, reason as Refusal);
  const classes = { mismatch: MismatchError, template: TemplateError, input: InputError, system: BkgError };
  return new classes[kind](message);
}
