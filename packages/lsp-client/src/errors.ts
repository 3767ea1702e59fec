export type FailureKind =
  /** The caller asked for something wrong or missing. */
  | "input"
  /** No server is there for this, or it cannot do it. */
  | "unsupported"
  /** The deadline passed while the server was still loading. */
  | "loading"
  /** The deadline passed with no answer. */
  | "timeout"
  | "cancelled"
  /** The server's process ended; a fresh one may answer. */
  | "crashed"
  /** The server could not start, or answered with an error. */
  | "server"
  /** The server sent something that the protocol does not allow. */
  | "malformed"
  /** A write was stopped with nothing changed. */
  | "refused"
  /** A file no longer holds the text that an edit was made for. */
  | "stale"
  | "limit";

/** The one error type. Its message names the cause and the next step; `paths` in it are absolute. */
export class SextantError extends Error {
  override readonly name = "SextantError";
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function isFailure(error: unknown, ...kinds: FailureKind[]): error is SextantError {
  return error instanceof SextantError && kinds.includes(error.kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
