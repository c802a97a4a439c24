import { explanations } from "../ui/form.ts";
import { lazyWords } from "../words/lazy.ts";
import { words } from "../words/words.ts";

/** All that the account's forms and sheets say. */
export const accountWords = () => ({ ...words().account, ...lazyWords().account });

explanations.push(() => lazyWords().account.byCode);
