import type { Command } from "commander";

/**
 * Lets a command read the spellings of the program that it replaces. `rewrite` gets each word that stands where a flag
 * may, with the words after it, and gives what commander should see; it takes from `rest` any words that it uses.
 */
export function rewriteFlags(command: Command, rewrite: (word: string, rest: string[]) => string[]): void {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => {
    const [rest, rewritten]: [string[], string[]] = [[...args], []];
    while (rest.length > 0 && rest[0] !== "--") {
      const words = rewrite(String(rest.shift()), rest);
      const [flag] = words;
      const awaitsValue =
        words.length === 1 && command.options.some((one) => one.required && [one.short, one.long].includes(flag));
      rewritten.push(...words, ...rest.splice(0, awaitsValue ? 1 : 0));
    }
    return parseOptions([...rewritten, ...rest]);
  };
}
