// The forms of a game's details and settings.

import { ApiError } from "../../api.ts";
import type { AdminGame, GameEdit, GameSettings } from "../../gen/api.ts";
import { type Child, el } from "../../ui/dom.ts";
import { Draft } from "../parts/draft.ts";
import { field, form, input, options, submit, type Values } from "../parts/form.ts";
import { typedList, typedOptions, typedTags } from "../parts/typed.ts";
import { words } from "../words/words.ts";

export interface GameForm {
  draft: Draft;
  /** The game, as the form's fields show it. */
  valuesOf(game: AdminGame): Values;
  /** What has been touched, as an edit of the game. */
  editOf(game: AdminGame): GameEdit;
}

const SCREENS = ["240x320", "176x220", "320x240", "320x480"];
const AREA_PARTS = ["x", "y", "width", "height"] as const;

function numberInput(name: string, placeholder = ""): HTMLInputElement {
  return input(name, { type: "number", min: 0, inputmode: "numeric", placeholder });
}

function asTexts(values: Record<string, string | number | undefined>): Values {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value ?? "")]));
}

export function detailsForm(game: AdminGame, save: () => Promise<void>): GameForm {
  const text = words().editor;
  const { games } = words();
  const statuses: [string, string][] = [
    ["true", games.published],
    ["false", games.hidden],
  ];
  const fields = [
    el("h2", {}, text.details),
    field(text.title, input("title", { required: "" })),
    field(text.vendor, input("vendor")),
    el("div", { class: "long" }, field(text.description, el("textarea", { name: "description", rows: 3 }))),
    el("div", { class: "long" }, field(games.tags, input("tags"), text.tagsHint)),
    field(text.order, numberInput("order", text.noOrder), text.orderHint),
    options("published", words().status, statuses, "true"),
  ];
  const draft = new Draft(form(save, fields, submit(words().save)), detailsOf(game));
  // Only what was touched is sent: a field of one line cannot hold every title as it is.
  const editOf = (seen: AdminGame) => {
    const { values, touched } = draft;
    const typed = {
      ...values,
      tags: typedTags(values.tags),
      order: Number(values.order),
      published: values.published === "true",
    };
    const pick = (from: object) =>
      Object.fromEntries(Object.entries(from).filter(([name]) => touched.includes(name)));
    return { ...pick(typed), was: pick(seen) };
  };
  return { draft, valuesOf: detailsOf, editOf };
}

function detailsOf({ title, vendor, description, tags, order, published }: AdminGame): Values {
  const oneLine = (value: string) => value.replace(/[\r\n]+/g, " ");
  return asTexts({
    title: oneLine(title),
    vendor: oneLine(vendor),
    description,
    tags: tags.join(", "),
    order: order || undefined,
    published: String(published),
  });
}

/** It is for one kind of game. */
export function settingsForm(game: AdminGame, save: () => Promise<void>): GameForm {
  const text = words().editor;
  const isMRP = game.kind === "mrp";
  const fields = [
    el("h2", {}, text.settings),
    ...(isMRP ? mrpFields() : emulatorFields(game)),
    ...allowedFields(game),
  ];
  const draft = new Draft(form(save, fields, submit(text.saveVersion)), settingsShown(game));
  const editOf = ({ settings }: AdminGame) => {
    if (draft.touched.length === 0) return {};
    const { no_rewind, no_fast_forward, ...values } = draft.values;
    const allowed = {
      no_rewind: no_rewind === "true" || undefined,
      no_fast_forward: no_fast_forward === "true" || undefined,
    };
    return { settings: { ...settings, ...allowed, ...(isMRP ? mrpSettings : emulatorSettings)(values) } };
  };
  return { draft, valuesOf: settingsShown, editOf };
}

function settingsShown({ settings }: AdminGame): Values {
  const {
    play_area,
    options,
    remove_apps,
    timer_floor_ms,
    heap_kb,
    screen,
    small_font,
    date,
    program,
    activity,
  } = settings;
  const lines = Object.entries(options ?? {}).map((pair) => pair.join("="));
  return asTexts({
    ...{ timer_floor_ms, heap_kb, screen, small_font, date, program, activity },
    ...Object.fromEntries(AREA_PARTS.map((part) => [part, play_area?.[part]])),
    no_rewind: String(settings.no_rewind ?? false),
    no_fast_forward: String(settings.no_fast_forward ?? false),
    options: lines.join("\n"),
    remove_apps: remove_apps?.join(", "),
  });
}

/** An app has neither snapshots nor a clock of ours. */
function allowedFields({ kind }: AdminGame): Child[] {
  const text = words().editor;
  const choices: [string, string][] = [
    ["false", text.allowed],
    ["true", text.notAllowed],
  ];
  if (kind === "android") return [];
  return [
    options("no_rewind", text.rewind, choices, "false"),
    options("no_fast_forward", text.fastForward, choices, "false"),
  ];
}

function emulatorFields({ kind }: AdminGame): Child[] {
  const text = words().editor;
  const options = el("textarea", { name: "options", rows: 4, spellcheck: "false", autocapitalize: "off" });
  return [
    kind === "program" && field(text.program, input("program", { required: "" }), text.programHint),
    kind === "android" && field(text.activity, input("activity"), text.activityHint),
    kind === "android" && field(text.removeApps, input("remove_apps"), text.tagsHint),
    el("div", { class: "long" }, field(text.options, options, text.optionsHint)),
  ];
}

function emulatorSettings({ options, remove_apps, ...texts }: Values): GameSettings {
  const refuse = (line: string) => {
    throw new ApiError("", words().editor.badOption(line));
  };
  const apps = remove_apps === undefined ? {} : { remove_apps: typedList(remove_apps) };
  return { ...texts, ...apps, options: typedOptions(options, refuse) };
}

function mrpFields(): Child[] {
  const text = words().editor;
  const screen = el(
    "select",
    { name: "screen" },
    el("option", { value: "" }, text.defaultScreen),
    ...SCREENS.map((value) => el("option", { value }, value.replace("x", " × "))),
  );
  return [
    field(text.timerFloor, numberInput("timer_floor_ms", "30"), text.timerFloorHint),
    field(text.memory, numberInput("heap_kb", "2048"), text.memoryHint),
    field(text.screen, screen),
    field(text.smallFont, numberInput("small_font", "16"), text.smallFontHint),
    field(text.date, input("date", { type: "date" })),
    el(
      "fieldset",
      { class: "field area" },
      el("legend", {}, text.playArea),
      ...AREA_PARTS.map((part) => field(text.area[part], numberInput(part))),
      el("small", {}, text.playAreaHint),
    ),
  ];
}

function mrpSettings(values: Values): GameSettings {
  const number = (name: string) => Number(values[name]) || undefined;
  const [x, y, width, height] = AREA_PARTS.map((part) => number(part) ?? 0);
  return {
    timer_floor_ms: number("timer_floor_ms"),
    heap_kb: number("heap_kb"),
    screen: values.screen || undefined,
    small_font: number("small_font"),
    date: values.date || undefined,
    play_area: AREA_PARTS.some(number) ? { x, y, width, height } : undefined,
  };
}
