import { findProgram } from "@diag/io/node";

/**
 * A shell that hands on all of `env`. dash drops variables whose names it could not use itself, such as `app.mode` or an
 * exported function. bash keeps them, and with -p it reads no start-up file.
 */
export function plainShell(env: NodeJS.ProcessEnv): string[] {
  const bash = Object.keys(env).some((name) => !/^[A-Za-z_]\w*$/.test(name)) ? findProgram("bash") : undefined;
  return bash ? [bash, "-p"] : ["/bin/sh"];
}
