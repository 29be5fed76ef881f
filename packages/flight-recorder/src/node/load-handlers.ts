import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DiagError, messageOf, systemCode } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { checkHandlers, type Handler } from "./handlers/handler.ts";

/**
 * Imports a JavaScript module whose default export is a {@link Handler} or a list of them. This runs its code.
 *
 * @example
 * await serveJob({ handlers: [...defaultHandlers(), ...(await loadHandlers("queues.mjs"))] });
 */
export async function loadHandlers(path: string): Promise<Handler[]> {
  await statPath(path);
  const module = await importModule(pathToFileURL(resolve(path)).href).catch((cause: unknown) => {
    throw new DiagError("wrong_format", `${path}: cannot be loaded as a module: ${messageOf(cause)}`, { cause });
  });
  if (module.default === undefined)
    throw new DiagError("wrong_format", `${path}: must export a handler, or a list of them, by default`);
  const handlers: readonly unknown[] = [module.default].flat();
  checkHandlers(handlers, path);
  return [...handlers];
}

/** Jest refuses `import()`, so there Node's own loader is asked. That is experimental, and prints a warning. */
async function importModule(url: string): Promise<{ default?: unknown }> {
  try {
    return await import(url);
  } catch (error) {
    if (!systemCode(error)?.startsWith("ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING")) throw error;
    const { constants, runInThisContext } = process.getBuiltinModule("node:vm");
    const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    return runInThisContext("(url) => import(url)", { importModuleDynamically })(url);
  }
}
