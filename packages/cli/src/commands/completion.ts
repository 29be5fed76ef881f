import { readFileSync } from "node:fs";
import { Argument, type Command } from "commander";
import { examples } from "../arguments.ts";
import type { Host } from "../host.ts";

export function addCompletionCommands(program: Command, host: Host): void {
  program
    .command("completion")
    .description("print the completion script of a shell")
    .addArgument(new Argument("<shell>", "your shell").choices(["bash", "zsh", "fish"]))
    .addHelpText(
      "after",
      examples("source <(diag completion bash)", "diag completion fish > ~/.config/fish/completions/diag.fish"),
    )
    .action(async (shell: string) => {
      const { assetPath } = await import("@diag/assets/node");
      host.print(readFileSync(assetPath(`cli/completion/diag.${shell}`), "utf8"));
    });

  // The scripts ask this, so they never fall behind the commands.
  program
    .command("complete", { hidden: true })
    .argument("[word...]")
    .action((words: string[]) => {
      const current = words.at(-1) ?? "";
      const offers = offersAfter(program, words.slice(0, -1), current).filter((offer) => offer.startsWith(current));
      if (offers.length > 0) host.print(offers.join("\n"));
    });
}

function offersAfter(program: Command, typed: readonly string[], current: string): readonly string[] {
  const command = typed.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  const help = command.createHelp();
  const awaiting = command.options.find(
    ({ required, short, long }) => required && typed.length > 0 && [short, long].includes(typed.at(-1)),
  );
  if (awaiting) return awaiting.argChoices ?? [];
  if (current.startsWith("-")) return help.visibleOptions(command).flatMap(({ long, short }) => long ?? short ?? []);
  return command.registeredArguments[0]?.argChoices ?? help.visibleCommands(command).map((child) => child.name());
}
