// Stops a package from being packed without its build.
import { existsSync } from "node:fs";

if (!existsSync("dist/NOTICES.txt")) {
  process.stderr.write(`${process.cwd()} is not built. Run "pnpm build" and "pnpm bundle" in the workspace first.\n`);
  process.exit(1);
}
