import { ApiError } from "../../api.ts";
import type { AdminGame, GameSettings } from "../../gen/api.ts";
import { el } from "../../ui/dom.ts";
import { field, form, input, options, submit, type Values, valuesOf } from "../parts/form.ts";
import { heading } from "../parts/page.ts";
import { typedList, typedOptions } from "../parts/typed.ts";
import { words } from "../words/words.ts";

type Save = (change: object) => Promise<unknown>;

const SCREENS = ["240x320", "176x220", "320x240", "320x480"];
const AREA_PARTS = ["x", "y", "width", "height"] as const;

function numberInput(name: string, value: number | undefined, placeholder: string): HTMLInputElement {
  return input(name, { type: "number", min: 0, inputmode: "numeric", value: value ?? "", placeholder });
}

export function detailsForm(game: AdminGame, save: Save): HTMLElement {
  const text = words().editor;
  const { games } = words();
  const statuses: [string, string][] = [
    ["true", games.published],
    ["false", games.hidden],
  ];
  // Only what was touched is sent: a field of one line cannot hold every title as it is.
  const send = async (values: Values) => {
    const edit = {
      ...values,
      tags: values.tags.split(/[,，]/),
      order: Number(values.order),
      published: values.published === "true",
    };
    await save(Object.fromEntries(Object.entries(edit).filter(([name]) => values[name] !== saved[name])));
    saved = values;
  };
  const oneLine = (value: string) => value.replace(/[\r\n]+/g, " ");
  const description = el("textarea", { name: "description", rows: 3 }, game.description);
  const tags = input("tags", { value: game.tags.join(", ") });
  const fields = [
    el("h2", {}, text.details),
    field(text.title, input("title", { value: oneLine(game.title), required: "" })),
    field(text.vendor, input("vendor", { value: oneLine(game.vendor) })),
    el("div", { class: "long" }, field(text.description, description)),
    el("div", { class: "long" }, field(games.tags, tags, text.tagsHint)),
    field(text.order, numberInput("order", game.order || undefined, text.noOrder), text.orderHint),
    options("published", words().status, statuses, String(game.published)),
  ];
  const element = form(send, fields, submit(words().save));
  let saved = valuesOf(element);
  return element;
}

export function settingsForm({ kind = "", settings }: AdminGame, save: Save): HTMLElement {
  const fields = kind === "mrp" ? mrpForm(settings, save) : emulatorForm(kind, settings, save);
  return el("div", {}, heading("h2", words().editor.settings), fields);
}

function emulatorForm(kind: string, settings: GameSettings, save: Save): HTMLElement {
  const text = words().editor;
  const lines = Object.entries(settings.options ?? {}).map((pair) => pair.join("="));
  const options = el(
    "textarea",
    { name: "options", rows: 4, spellcheck: "false", autocapitalize: "off" },
    lines.join("\n"),
  );
  const apps = input("remove_apps", { value: settings.remove_apps?.join(", ") ?? "" });
  const fields = [
    settings.program &&
      field(text.program, input("program", { value: settings.program, required: "" }), text.programHint),
    kind === "android" &&
      field(text.activity, input("activity", { value: settings.activity ?? "" }), text.activityHint),
    kind === "android" && field(text.removeApps, apps, text.tagsHint),
    el("div", { class: "long" }, field(text.options, options, text.optionsHint)),
  ];
  const refuse = (line: string) => {
    throw new ApiError("", text.badOption(line));
  };
  const send = async ({ options, remove_apps, ...texts }: Values) => {
    const apps = remove_apps === undefined ? {} : { remove_apps: typedList(remove_apps) };
    await save({ ...settings, ...texts, ...apps, options: typedOptions(options, refuse) });
  };
  return form(send, fields, submit(text.saveVersion));
}

function mrpForm(settings: GameSettings, save: Save): HTMLElement {
  const text = words().editor;
  const screen = el(
    "select",
    { name: "screen" },
    el("option", { value: "" }, text.defaultScreen),
    ...SCREENS.map((value) => el("option", { value }, value.replace("x", " × "))),
  );
  screen.value = settings.screen ?? "";
  const area = AREA_PARTS.map((part) =>
    field(text.area[part], numberInput(part, settings.play_area?.[part], "")),
  );
  const fields = [
    field(text.timerFloor, numberInput("timer_floor_ms", settings.timer_floor_ms, "30"), text.timerFloorHint),
    field(text.memory, numberInput("heap_kb", settings.heap_kb, "2048"), text.memoryHint),
    field(text.screen, screen),
    field(text.smallFont, numberInput("small_font", settings.small_font, "16"), text.smallFontHint),
    field(text.date, input("date", { type: "date", value: settings.date ?? "" })),
    el(
      "fieldset",
      { class: "field area" },
      el("legend", {}, text.playArea),
      ...area,
      el("small", {}, text.playAreaHint),
    ),
  ];
  const send = async (values: Values) => {
    await save({ ...settings, ...settingsOf(values) });
  };
  return form(send, fields, submit(text.saveVersion));
}

function settingsOf(values: Values): GameSettings {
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
