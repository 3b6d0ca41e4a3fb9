// What passes between a caller and its worker.

export type WireSample =
  | { kind: "file"; name: string; text: string }
  | { kind: "strokes"; json: string }
  | { kind: "embedding"; values: Float64Array }
  | { kind: "bits"; bytes: Uint8Array; mask?: Uint8Array };

export interface WireSecret {
  password?: string;
  deviceKey?: Uint8Array;
  noSecret?: boolean;
}

export interface Attempt {
  samples: WireSample[];
  secret: WireSecret;
}

export type Job =
  | ({ call: "enroll"; profile?: Uint8Array; key?: Uint8Array } & Attempt)
  | ({ call: "keyGen"; template: Uint8Array } & Attempt)
  | ({ call: "refresh"; template: Uint8Array; follow: boolean; newSecret?: WireSecret } & Attempt)
  | { call: "inspect"; stored: Uint8Array };

export interface Failure {
  kind: "mismatch" | "refused" | "template" | "input" | "system";
  message: string;
  reason?: string;
}

export type Reply = { progress: number } | { result: unknown } | { failure: Failure };
