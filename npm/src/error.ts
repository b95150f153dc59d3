import type { ErrorKind, Location } from "./types.js";

/** Something that the program, not the model, has to put right. */
export class ToolspanError extends Error {
  override readonly name = "ToolspanError";
  readonly kind: ErrorKind;
  readonly location: Location | null;

  constructor(message: string, kind: ErrorKind, location: Location | null = null, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    this.location = location;
  }
}
