import { isDark } from "./index.ts";

document.getElementById("theme-switch")?.addEventListener("click", () => {
  document.documentElement.style.colorScheme = isDark() ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
});
