import type { AddFileOptions, EncodeRunOptions } from "@diag/probe";
import { type Command, Option } from "commander";
import { examples, positiveNumber, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import {
  addRunFlags,
  printResult,
  RUN_HELP,
  type RunFlags,
  runOptions,
  storeOptions,
  valueRange,
} from "./shared-flags.ts";

/** The commands that put values into a run. */
export function addRecordingCommands(probe: Command, host: Host): void {
  const add = probe
    .command("add")
    .description("add a tensor file to a run, as pictures, clips or an array")
    .argument("<run>", `${RUN_HELP}; created if absent`)
    .argument("<file>", "a torch.save, safetensors, npy or npz file")
    .requiredOption("--key <key>", "its name in the run")
    .addOption(
      new Option("--kind <kind>", "what the tensor is").choices(["image", "video", "array"]).makeOptionMandatory(),
    )
    .option("--step <n>", "its step (default: 0)", wholeNumber)
    .option("--rank <n>", "its rank (default: 0)", wholeNumber)
    .addOption(new Option("--phase <phase>", "its phase (default: train)").choices(["train", "eval", "test"]))
    .addOption(new Option("--format <format>", "for pictures (default: jpg)").choices(["jpg", "png", "webp"]))
    .option("--layout <axes>", "such as BCHW or FHWC (default: the one sensible reading)")
    .option("--range <low,high>", "the values of black and white (default: 0,1 or -1,1 for floats)", valueRange)
    .option("--fps <rate>", "for clips (default: 8)", positiveNumber)
    .option("--label <text>", "one for all items, or repeated, one for each", repeated)
    .option("--caption <text>", "a text for the key as a whole")
    .option("--tensor <name>", "which of the file's tensors")
    .option("--keep-raw", "keep the tensor, so that the viewer shows the value under the pointer");
  addRunFlags(add)
    .addHelpText(
      "after",
      examples("diag probe add runs/fox batch.pt --key samples --kind image --step 500 --range=-1,1"),
    )
    .action(async (run: string, file: string, flags: AddFileOptions & RunFlags & { label?: string[] }) => {
      const { addFile } = await import("@diag/probe");
      const {
        key,
        kind,
        step,
        rank,
        phase,
        format,
        layout,
        range,
        fps,
        label: labels,
        caption,
        tensor,
        keepRaw,
      } = flags;
      const options = { key, kind, step, rank, phase, format, layout, range, fps, labels, caption, tensor, keepRaw };
      await printResult(await addFile(run, file, { ...options, ...storeOptions(flags, host) }), flags, host);
    });

  probe
    .command("python")
    .description("print the one-file Python writer for your trainer")
    .addHelpText("after", examples("diag probe python > diag_probe.py"))
    .action(async () => host.print((await import("@diag/probe")).pythonWriterSource()));

  const encode = probe
    .command("encode")
    .description("turn the Python writer's raw tensors into pictures and clips, and remove them")
    .argument("<run>", RUN_HELP)
    .option("--follow", "go on while the run grows, until Ctrl-C")
    .option("--keep-raw", "keep the tensors, so that the viewer shows the value under the pointer")
    .option("--layout <axes>", "for tensors whose layout cannot be inferred")
    .option("--range <low,high>", "for tensors whose range cannot be inferred", valueRange)
    .option(
      "--key <key>",
      "the key that --layout and --range are for; may repeat (default: any that they suit)",
      repeated,
    );
  addRunFlags(encode)
    .addHelpText("after", examples("diag probe encode runs/fox --follow"))
    .action(async (run: string, flags: EncodeRunOptions & RunFlags & { key?: string[] }) => {
      const { encodeRun } = await import("@diag/probe");
      const { follow, keepRaw, layout, range, key: keys } = flags;
      await printResult(
        await encodeRun(run, { ...runOptions(flags, host), follow, keepRaw, layout, range, keys }),
        flags,
        host,
      );
    });

  const importCommand = probe
    .command("import")
    .description("read SCEPTER's probe folders or TensorBoard's event files into a run")
    .argument("<source>", "a work folder, a log folder or one event file")
    .requiredOption("--out <run>", `${RUN_HELP}; created if absent`);
  addRunFlags(importCommand)
    .addHelpText("after", examples("diag probe import tensorboard/fox --out runs/fox"))
    .action(async (source: string, flags: RunFlags & { out: string }) => {
      const { importRun } = await import("@diag/probe");
      await printResult(await importRun(source, flags.out, runOptions(flags, host)), flags, host);
    });
}
