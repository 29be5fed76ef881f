import { isDark } from "./theme.ts";

const KEY = "diag-theme";

function apply(theme: string | null): void {
  if (theme !== "light" && theme !== "dark") return;
  document.documentElement.style.colorScheme = theme;
  dispatchEvent(new Event("themechange"));
}

/** A browser may forbid storage, and the theme then lasts as long as the page. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

apply(storage()?.getItem(KEY) ?? null);
addEventListener("storage", ({ key, newValue }) => key === KEY && apply(newValue));
document.getElementById("theme-switch")?.addEventListener("click", () => {
  const theme = isDark() ? "light" : "dark";
  apply(theme);
  storage()?.setItem(KEY, theme);
});
