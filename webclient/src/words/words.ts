import { changeSetting, setting } from "../settings.ts";
import { en, type Words } from "./en.ts";
import { zh } from "./zh.ts";

/** The page's text, in the language that the player chose, or else the browser's. */
export function words(): Words {
  const chosen = setting("language");
  const tag = chosen === "auto" ? navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) : chosen;
  return /^zh/i.test(tag ?? "") ? zh : en;
}

export function switchLanguage(): void {
  changeSetting("language", words() === zh ? "en" : "zh");
}
