// Build time only. What lets built code run wherever a user's bundler moves it.
import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { inlinedPackages } from "./notices.ts";

/** Never inlined, and never needed to load a library. */
export const NATIVE_PACKAGES = ["sharp", "koffi"];

const CALL = /\bembedFile\(\s*"([^"]+)",\s*import\.meta\.url,?\s*\)/g;

/** Replaces each call of `embedFile` with its result. Adds the packages whose code the workers hold to `inlined`. */
export function embedFiles(inlined: string[]): Plugin {
  return {
    name: "embed-files",
    setup({ onLoad }) {
      onLoad({ filter: /[\\/]src[\\/]node[\\/].*\.ts$/ }, async ({ path }) => {
        if (basename(path) === "embedded-file.ts") return undefined;
        const source = await readFile(path, "utf8");
        const results = new Map<string, string>();
        for (const [call, relativePath = ""] of source.matchAll(CALL)) {
          const file = resolve(dirname(path), relativePath);
          const text = file.endsWith(".worker.ts") ? await bundleWorker(file, inlined) : await readFile(file, "utf8");
          results.set(call, `(${JSON.stringify({ name: basename(file), text })})`);
        }
        if (source.replace(CALL, "").includes("embedFile("))
          throw new Error(`${path}: embedFile takes a literal path and import.meta.url`);
        return { contents: source.replace(CALL, (call) => results.get(call) ?? call), loader: "ts" };
      });
    },
  };
}

async function bundleWorker(path: string, inlined: string[]): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [path],
    write: false,
    metafile: true,
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20",
    mainFields: ["module", "main"],
    external: NATIVE_PACKAGES,
    supported: { "dynamic-import": false },
    // Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 500,
    logOverride: { "empty-import-meta": "silent" },
    plugins: [embedFiles(inlined)],
  });
  inlined.push(...inlinedPackages(metafile));
  return `(function (require) {"use strict";\n${outputFiles.map(({ text }) => text).join("")}})`;
}

/** Inlined CommonJS calls `require` for Node's own modules, and an ES module has no `require`. */
export const builtinsWithoutRequire: Plugin = {
  name: "builtins-without-require",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      kind === "require-call" && isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

/** yaml's build for Node is CommonJS and needs Node's modules. Its other build runs anywhere, as a core must. */
export const portableYaml: Plugin = {
  name: "portable-yaml",
  setup(bundler) {
    bundler.onResolve({ filter: /^yaml$/ }, async ({ resolveDir, kind }) => {
      const manifest = await bundler.resolve("yaml/package.json", { resolveDir, kind });
      return { path: resolve(dirname(manifest.path), "browser/index.js") };
    });
  },
};
