const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark(): boolean {
  const chosen = document.documentElement.style.colorScheme;
  return chosen === "" ? systemDark.matches : chosen === "dark";
}

/** A theme colour such as "--bad", resolved for a canvas, which cannot read CSS variables. */
export function themeColor(variable: `--${string}`): string {
  const sample = document.body.appendChild(document.createElement("span"));
  sample.style.color = `var(${variable})`;
  const { color } = getComputedStyle(sample);
  sample.remove();
  return color;
}

/** Calls `redraw` when the page turns light or dark, until `signal` is aborted. */
export function onThemeChange(redraw: () => void, signal: AbortSignal = new AbortController().signal): void {
  addEventListener("themechange", redraw, { signal });
  systemDark.addEventListener("change", redraw, { signal });
}
