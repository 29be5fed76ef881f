import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DiagError } from "@diag/calls";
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
  const module: { default?: unknown } = await import(pathToFileURL(resolve(path)).href).catch((cause: unknown) => {
    throw new DiagError(
      "wrong_format",
      `${path}: cannot be loaded as a module: ${cause instanceof Error ? cause.message : cause}`,
      { cause },
    );
  });
  if (module.default === undefined)
    throw new DiagError("wrong_format", `${path}: must export a handler, or a list of them, by default`);
  const handlers: readonly unknown[] = [module.default].flat();
  checkHandlers(handlers, path);
  return [...handlers];
}
