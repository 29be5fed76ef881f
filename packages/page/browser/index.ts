const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** The `data` that was given to `renderPage`. Our own code wrote it, so its type is trusted. */
export function pageData<T>(): T {
  return JSON.parse(document.getElementById("page-data")?.textContent ?? "null");
}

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

/** Calls `redraw` when the page turns light or dark. */
export function onThemeChange(redraw: () => void): void {
  addEventListener("themechange", redraw);
  systemDark.addEventListener("change", redraw);
}
