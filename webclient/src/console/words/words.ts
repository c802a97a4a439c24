import { words as playerWords } from "../../words/words.ts";
import { en, type Words } from "./en.ts";
import { zh } from "./zh.ts";

/** The console's text, in the same language as the player's. */
export function words(): Words {
  return playerWords().tag === zh.tag ? zh : en;
}
