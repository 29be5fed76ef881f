/** The limit on a JSON file, and on a line of a record stream. Each is held in memory whole. */
export const MAX_JSON_BYTES = 2 ** 30;
