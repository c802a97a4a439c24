import { applyAccents } from "../brand.ts";
import { changeSetting, setting } from "../settings.ts";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function isDark(): boolean {
  return setting("theme") === "auto" ? systemDark.matches : setting("theme") === "dark";
}

/** Switching back to what the system has means following the system again. */
export function switchTheme(): void {
  const dark = !isDark();
  if (dark === systemDark.matches) changeSetting("theme", "auto");
  else changeSetting("theme", dark ? "dark" : "light");
  applyTheme();
}

export function followTheme(): void {
  applyAccents();
  systemDark.addEventListener("change", applyTheme);
  applyTheme();
}

function applyTheme(): void {
  const root = document.documentElement;
  root.dataset.theme = isDark() ? "dark" : "light";
  const background = getComputedStyle(root).getPropertyValue("--page");
  document.querySelector('meta[name="theme-color"]')?.setAttribute("content", background);
}
