import { dirname } from "node:path";
import { type Folder, onlyFile } from "@diag/io";
import { diskFolder, inputAt, NODE_RUNTIME, withPaths } from "@diag/io/node";
import type { Request } from "../find-runs.ts";
import type { Host } from "../formats/reading.ts";
import { amdDecoder } from "./amd/amd-decoder.ts";
import type { InputOptions } from "./input-options.ts";
import { demangle } from "./llvm/demangle.ts";
import { llvmDisassembler } from "./llvm/disassembler.ts";
import { sourceFinder } from "./source-roots.ts";

type Settings = InputOptions & { readonly sourceRoots?: readonly string[] | undefined };

/** Lends `work` what the paths hold, with LLVM, AMD's decoder and the disk as the host. */
export async function withRequest<T>(
  path: string,
  settings: Settings,
  work: (request: Request) => Promise<T>,
): Promise<T> {
  const { codeIndex, codeObjects, loadBase, decoder, decoderLibrary } = settings;
  const sidePaths = [...(codeIndex === undefined ? [] : [codeIndex]), ...(codeObjects ?? [])];
  // A file inside an archive has the files beside it there.
  const given = await inputAt(path, settings);
  const around = given.kind === "file" && given.within ? [dirname(path)] : [];
  return withPaths([path, ...around, ...sidePaths], settings, ([input, ...others]) => {
    const [folder, files] = [around.length > 0 ? others.shift() : undefined, others.map(onlyFile)];
    return work({
      ...settings,
      input,
      codeIndex: codeIndex === undefined ? undefined : files.shift(),
      codeObjects: codeObjects && files,
      prefersRaw: [codeIndex, codeObjects, loadBase, decoder, decoderLibrary].some((value) => value !== undefined),
      host: nodeHost(settings, folder?.kind === "folder" ? folder : undefined),
    });
  });
}

function nodeHost(
  { objdump, decoder, decoderLibrary, sourceRoots = [] }: Settings,
  inArchive: Folder | undefined,
): Host {
  const usesAmd = decoder === "amd" || (decoder === undefined && decoderLibrary !== undefined);
  return {
    runtime: NODE_RUNTIME,
    disassemble: llvmDisassembler(objdump),
    demangle,
    findDecoder: usesAmd ? () => amdDecoder(decoderLibrary) : undefined,
    folderOf: ({ place }) => (place && "file" in place ? diskFolder(dirname(place.file)) : inArchive),
    findSource: sourceFinder(sourceRoots),
  };
}
