import { statSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";

// Any variable may be a build's flag, so all count but those known to differ between terminals and between CI jobs.
const NO_FLAG =
  /^(_|PWD|OLDPWD|SHLVL|TERM\w*|COLORTERM|COLUMNS|LINES|NO_COLOR|DISPLAY|WINDOWID|STY|TMUX\w*|GPG_TTY|HOSTNAME|(SSH|XDG_SESSION|DBUS|VSCODE|GIT|GITHUB|RUNNER|ACTIONS|CI|BUILDKITE)_\w+|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID)$/;

/** What may change a build besides its commit and its command: the environment, and the programs on the PATH. */
export function buildSetting(env: NodeJS.ProcessEnv): unknown {
  const variables = Object.entries(env).filter(([name]) => !NO_FLAG.test(name));
  // Installing or upgrading a compiler changes the time of its folder.
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return [variables.sort(([a], [b]) => (a < b ? -1 : 1)), folders.map(changedAt)];
}

function changedAt(folder: string): number | undefined {
  try {
    return statSync(folder).mtimeMs;
  } catch {
    return undefined;
  }
}
