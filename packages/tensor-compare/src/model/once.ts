/** Calls `compute` when its result is first needed. */
export function once<Result>(compute: () => Result): () => Result {
  let known: [Result] | undefined;
  return () => {
    known ??= [compute()];
    return known[0];
  };
}
