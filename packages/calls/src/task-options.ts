/** How far a long call has come. */
export interface Progress {
  /** What is being done, such as "Reading dumps". */
  readonly label: string;
  /** How many of the things that `label` names are done, in the unit of `total`. */
  readonly done: number;
  /** How many there are in all. Absent when it is not known. */
  readonly total?: number | undefined;
}

/** The options that every long call takes. */
export interface TaskOptions {
  /** Stops the call, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}
