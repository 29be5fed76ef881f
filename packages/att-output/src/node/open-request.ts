import { dirname } from "node:path";
import { onlyFile } from "@diag/io";
import { diskFolder, NODE_RUNTIME, withPaths } from "@diag/io/node";
import type { Request } from "../find-runs.ts";
import type { Host } from "../formats/reading.ts";
import { amdDecoder } from "./amd/amd-decoder.ts";
import type { InputOptions } from "./input-options.ts";
import { llvmDisassembler } from "./llvm/disassembler.ts";
import { sourceFinder } from "./source-roots.ts";

type Settings = InputOptions & { readonly sourceRoots?: readonly string[] | undefined };

/** Lends `work` what the paths hold, with LLVM, AMD's decoder and the disk as the host. */
export function withRequest<T>(path: string, settings: Settings, work: (request: Request) => Promise<T>): Promise<T> {
  const { codeIndex, codeObjects, loadBase, decoder, decoderLibrary } = settings;
  const sidePaths = [...(codeIndex === undefined ? [] : [codeIndex]), ...(codeObjects ?? [])];
  return withPaths([path, ...sidePaths], settings, ([input, ...sideInputs]) => {
    const files = sideInputs.map(onlyFile);
    return work({
      ...settings,
      input,
      codeIndex: codeIndex === undefined ? undefined : files.shift(),
      codeObjects: codeObjects && files,
      prefersRaw: [codeIndex, codeObjects, loadBase, decoder, decoderLibrary].some((value) => value !== undefined),
      host: nodeHost(settings),
    });
  });
}

function nodeHost({ objdump, decoder, decoderLibrary, sourceRoots = [] }: Settings): Host {
  const usesAmd = decoder === "amd" || (decoder === undefined && decoderLibrary !== undefined);
  return {
    runtime: NODE_RUNTIME,
    disassemble: llvmDisassembler(objdump),
    findDecoder: usesAmd ? () => amdDecoder(decoderLibrary) : undefined,
    folderOf: ({ place }) => (place && "file" in place ? diskFolder(dirname(place.file)) : undefined),
    findSource: sourceFinder(sourceRoots),
  };
}
