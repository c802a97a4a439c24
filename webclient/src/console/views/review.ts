// Shows what another version would change, and asks.

import type { FileNames, VersionChange, VersionOutline } from "../../gen/api.ts";
import { button, type Child, el } from "../../ui/dom.ts";
import { Scope } from "../../ui/scope.ts";
import { count, size, wordFor } from "../format.ts";
import { ask } from "../parts/ask.ts";
import { alarm } from "../parts/page.ts";
import { words } from "../words/words.ts";

export interface Review {
  change: VersionChange;
  /** Makes the change, with a query that confirms it, and that fails if the game has had another since. */
  send(query: string): Promise<unknown>;
  /** Starts again, with the files that it would drop. */
  keepFiles?(): void;
}

export function askAboutVersion(outer: Scope, { change, send, keepFiles }: Review): void {
  const text = words().review;
  const { from, to, harms, notes = [] } = change;
  const scope = new Scope();
  outer.defer(() => scope.close());
  const keep = () => {
    scope.close();
    keepFiles?.();
  };
  const explained = {
    crashes: text.crashes(to.reason ?? ""),
    no_picture: text.noPicture,
    other_kind: text.otherKind(kindName(to.kind), kindName(from.kind)),
    other_game: text.otherGame,
    drops_files: text.dropsFiles(count(change.dropped.count)),
  };
  const isHarmful = harms.length > 0;
  const onlyFilesAreOdd = harms.includes("drops_files") && !harms.some((harm) => harm.startsWith("other_"));
  ask(scope, {
    title: text.title(count(to.version)),
    content: [
      el("p", { class: "subject" }, el("bdi", {}, from.title)),
      isHarmful && alarm(text.harmful, ...harms.map((harm) => el("p", {}, wordFor(explained, harm)))),
      keepFiles && onlyFilesAreOdd && button({ class: "secondary keep-files" }, keep, text.keepFiles),
      el("dl", { class: "changes" }, ...differences(change)),
      ...[...notes, text.players].map((note) => el("p", { class: "hint" }, note)),
    ],
    confirm: isHarmful ? text.anyway : words().editor.use,
    send: () => send(`from=${from.version}&confirm=${isHarmful}`),
    done: () => scope.close(),
  });
}

export function kindName(kind: string): string {
  return wordFor(words().games.kinds, kind);
}

function differences(change: VersionChange): Child[] {
  const { review: text, editor, games } = words();
  const line = (label: string, ...value: Child[]) => [el("dt", {}, label), el("dd", {}, ...value)];
  const both = (label: string, of: (side: VersionOutline) => string | undefined, always = false) => {
    const [before, after] = [change.from, change.to].map((side) => of(side) || editor.empty);
    if (before === after) return always ? line(label, after) : [];
    return line(label, el("bdi", { class: "before" }, before), " → ", el("bdi", {}, after));
  };
  const files = (label: string, { count: all, names }: FileNames) => {
    if (all === 0) return [];
    return line(label, count(all), el("small", {}, names.join(", ") + (all > names.length ? " …" : "")));
  };
  const settings = new Set([change.from, change.to].flatMap((side) => Object.keys(side.settings)));
  const setting = (name: string) => (side: VersionOutline) => {
    const value: unknown = (side.settings as Record<string, unknown>)[name];
    if (name.startsWith("no_")) return value ? editor.notAllowed : editor.allowed;
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  const labels = {
    timer_floor_ms: editor.timerFloor,
    heap_kb: editor.memory,
    screen: editor.screen,
    small_font: editor.smallFont,
    date: editor.date,
    play_area: editor.playArea,
    no_rewind: editor.rewind,
    no_fast_forward: editor.fastForward,
    program: editor.program,
    options: editor.options,
    activity: editor.activity,
    remove_apps: editor.removeApps,
  };
  return [
    ...both(
      games.verdict,
      ({ verdict }) => (verdict ? wordFor(words().verdicts, verdict) : words().untried),
      true,
    ),
    ...line(text.mainFile, change.main_changed ? text.another : text.same),
    ...both(editor.title, (side) => side.title),
    ...both(text.ownTitle, (side) => side.own_title),
    ...both(games.kind, (side) => kindName(side.kind)),
    ...both(games.size, (side) => size(side.bytes)),
    ...[...settings].flatMap((name) => both(wordFor(labels, name), setting(name))),
    ...files(text.added, change.added),
    ...files(text.changed, change.changed),
    ...files(text.dropped, change.dropped),
  ];
}
