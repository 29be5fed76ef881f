/** The options that every function that renders text takes. */
export interface TextOptions {
  /** Use ANSI colours. Default: false. */
  readonly color?: boolean | undefined;
}

type Paint = (text: string) => string;
export type Palette = Readonly<Record<"bad" | "good" | "doubt" | "strong" | "faint", Paint>>;

/** Colours by meaning, so that all tools look alike. */
export function palette({ color = false }: TextOptions = {}): Palette {
  // An import would load all that node:util exports, and every command would start later for it.
  const { styleText } = process.getBuiltinModule("node:util");
  // The caller has already decided whether its stream takes colour.
  const paint =
    (style: "red" | "green" | "yellow" | "bold" | "dim"): Paint =>
    (text) =>
      color ? styleText(style, text, { validateStream: false }) : text;
  return {
    bad: paint("red"),
    good: paint("green"),
    doubt: paint("yellow"),
    strong: paint("bold"),
    faint: paint("dim"),
  };
}
