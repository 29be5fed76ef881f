/** The options that every function that renders text takes. */
export interface TextOptions {
  /** Use ANSI colours. Default: false. */
  readonly color?: boolean | undefined;
}

type Paint = (text: string) => string;
export type Palette = Readonly<Record<"bad" | "good" | "doubt" | "strong" | "faint", Paint>>;

/** Colours by meaning, so that all tools look alike. */
export function palette({ color = false }: TextOptions = {}): Palette {
  // The codes that turn each on and off. Source: https://en.wikipedia.org/wiki/ANSI_escape_code#SGR
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      color ? `\x1b[${on}m${text.replaceAll(`\x1b[${off}m`, `\x1b[${off}m\x1b[${on}m`)}\x1b[${off}m` : text;
  return { bad: paint(31, 39), good: paint(32, 39), doubt: paint(33, 39), strong: paint(1, 22), faint: paint(2, 22) };
}
