// Puts a sentence where a page's own script could not draw. Any browser must run this, so it is bundled as ES5,
// which has no let or const.

/** A page that has drawn itself has replaced the sentences. */
function say(id: "too-old" | "not-loaded"): void {
  if (!document.querySelector("body > .fallback:not([hidden])"))
    document.getElementById(id)?.removeAttribute("hidden");
}

function failed(event: Event): void {
  if (event.target instanceof HTMLScriptElement) say("not-loaded");
  // The script has syntax, or calls a function, that this browser does not know.
  else if (event.target === window) say("too-old");
}

// A browser without modules runs no other script, and without replaceChildren a page fails only as it draws.
if (!("noModule" in document.createElement("script") && "replaceChildren" in document.body)) say("too-old");
addEventListener("error", failed, true);
addEventListener("load", () => removeEventListener("error", failed, true));
