const CHUNK_LENGTH = 2 ** 20;

/**
 * A document as JSON with one row of each list on a line, in chunks that end in a line break.
 * The tables of a large job would not fit into one string.
 */
export function* jsonLines(document: object, ending = "\n"): Generator<string> {
  const fields = Object.entries(document);
  yield "{\n";
  for (const [position, [key, value]] of fields.entries()) {
    const [name, comma] = [JSON.stringify(key), position < fields.length - 1 ? ",\n" : "\n"];
    if (Array.isArray(value) && typeof value[0] === "object") {
      yield `${name}: [\n`;
      yield* rowLines(value);
      yield `]${comma}`;
    } else if (value?.constructor === Object && Object.values(value).some(Array.isArray)) {
      yield `${name}:\n`;
      yield* jsonLines(value, comma);
    } else {
      yield `${name}: ${JSON.stringify(value)}${comma}`;
    }
  }
  yield `}${ending}`;
}

function* rowLines(rows: readonly unknown[]): Generator<string> {
  let chunk = "";
  for (const [index, row] of rows.entries()) {
    chunk += `${JSON.stringify(row)}${index < rows.length - 1 ? "," : ""}\n`;
    if (chunk.length < CHUNK_LENGTH && index < rows.length - 1) continue;
    yield chunk;
    chunk = "";
  }
}
