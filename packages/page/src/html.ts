/** Markup that is safe to insert as it is. Plain data, so it can cross between libraries. */
export interface Html {
  /** HTML in which all inserted text is already escaped. */
  readonly markup: string;
}

/** What a template takes. Text is escaped, lists are joined, and `false`, `null` and `undefined` leave nothing. */
export type HtmlValue = Html | string | number | bigint | false | null | undefined | readonly HtmlValue[];

/**
 * Builds markup in which every inserted text stays text. Attribute values must be quoted.
 *
 * @example
 * html`<li title="${name}">${name}</li>`
 */
export function html(literals: TemplateStringsArray, ...values: HtmlValue[]): Html {
  return { markup: literals.map((literal, index) => literal + toMarkup(values[index])).join("") };
}

function toMarkup(value: HtmlValue): string {
  if (value === false || value === null || value === undefined) return "";
  if (typeof value !== "object")
    return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return "markup" in value ? value.markup : value.map(toMarkup).join("");
}
