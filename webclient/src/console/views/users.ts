import type { Me, User } from "../../gen/api.ts";
import { button, type Child, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { moment, wordFor } from "../format.ts";
import { ask, caution, consequence, showSecret } from "../parts/ask.ts";
import { act, announce } from "../parts/feed.ts";
import { field, input, options } from "../parts/form.ts";
import { List } from "../parts/list.ts";
import { action, badge, heading, named, segments } from "../parts/page.ts";
import { words } from "../words/words.ts";
import { changeWallet } from "./codes.ts";

export function usersView(scope: Scope, me: Me): HTMLElement {
  return new Users(scope, me).element;
}

const nameOf = (user: User) => user.name || words().guest(user.id);
/** A company's players may share a name, and their external ids tell them apart. */
const detailOf = (user: User) =>
  [wordFor(words().roles, user.role), user.external_id].filter(Boolean).join(" · ");
const pathOf = (user: User) => adminPath("users", user.id);

class Users {
  readonly element: HTMLElement;
  private readonly list: List<User>;

  constructor(
    private readonly scope: Scope,
    private readonly me: Me,
  ) {
    const text = words().users;
    const status = (user: User) => (user.disabled ? badge("bad", text.disabled) : text.active);
    this.list = new List<User>(scope, {
      path: "admin/users",
      name: "users",
      label: words().views.users,
      key: (user) => user.id,
      empty: ["phone", words().noMatch],
      columns: [
        { title: words().name, cell: (user) => named(nameOf(user), detailOf(user)) },
        { title: words().status, cell: status },
        { title: text.seen, cell: (user) => moment(user.seen_at) },
        { title: words().actions, kind: "actions", cell: (user) => this.actions(user) },
      ],
    });
    const kinds: [string, string][] = [
      ["", text.accounts],
      ["operator", text.operators],
      ["guest", text.guests],
    ];
    const top = heading(
      "h1",
      words().views.users,
      this.list.searchBox(text.search),
      segments(words().role, kinds, "", (role) => this.list.filter("role", role)),
      button({ class: "primary create" }, () => this.create(), text.create),
    );
    this.element = el("div", {}, top, this.list.element);
  }

  private actions(user: User): HTMLElement {
    const text = words().users;
    const named = user.role !== "guest";
    const enable = () => call("PATCH", pathOf(user), { disabled: false }).then(() => this.list.refresh());
    const toggle = () => (user.disabled ? act(enable) : this.disable(user));
    // The role is here so that the list takes these buttons for new ones when it changes.
    return el(
      "div",
      { "data-role": user.role },
      named &&
        action("wallet", words().billing.wallet, user.name, () => act(() => changeWallet(this.scope, user))),
      named && action("edit", text.edit, user.name, () => this.edit(user)),
      named && !user.external_id && action("reset", text.reset, user.name, () => this.reset(user)),
      action("toggle", user.disabled ? text.enable : text.disable, nameOf(user), toggle),
      action("delete", words().delete, nameOf(user), () => this.remove(user)),
    );
  }

  private create(): void {
    ask(this.scope, {
      title: words().users.create,
      content: [nameField(""), passwordField(), roleField("player")],
      confirm: words().create,
      send: (values) => call<User>("POST", "admin/users", values),
      done: (user) => this.changed(user),
    });
  }

  private edit(user: User): void {
    ask(this.scope, {
      title: words().users.editTitle,
      content: [
        !user.external_id && nameField(user.name),
        roleField(user.role),
        this.ifOwn(user, words().users.ownRole),
      ],
      confirm: words().save,
      send: (values) => call<User>("PATCH", pathOf(user), values),
      done: (user) => this.changed(user),
    });
  }

  private reset(user: User): void {
    ask(this.scope, {
      title: words().users.reset,
      content: [...consequence(user.name, words().users.resetText), passwordField()],
      confirm: words().users.reset,
      send: (values) => call<User>("POST", `${pathOf(user)}/password`, values),
      done: (user) => this.changed(user),
    });
  }

  private ifOwn(user: User, text = words().users.own): Child {
    return user.id === this.me.id && caution(text);
  }

  private disable(user: User): void {
    ask(this.scope, {
      title: words().users.disableTitle,
      content: [...consequence(nameOf(user), words().users.disableText), this.ifOwn(user)],
      confirm: words().users.disable,
      send: () => call("PATCH", pathOf(user), { disabled: true }),
      done: () => this.list.refresh(),
    });
  }

  private remove(user: User): void {
    ask(this.scope, {
      title: words().users.deleteTitle,
      content: [...consequence(nameOf(user), words().users.deleteText), this.ifOwn(user)],
      confirm: words().delete,
      send: () => call("DELETE", pathOf(user)),
      done: () => this.list.refresh(),
    });
  }

  private changed(user: User): void {
    if (user.password) showSecret(this.scope, words().password, user.name, user.password);
    else announce(words().editor.saved);
    this.list.refresh();
  }
}

function nameField(value: string): HTMLElement {
  return field(words().name, input("name", { value, required: "" }));
}

function passwordField(): HTMLElement {
  const control = input("password", { type: "password", autocomplete: "new-password" });
  return field(words().password, control, words().users.passwordHint);
}

function roleField(role: string): HTMLElement {
  const { player, operator } = words().roles;
  return options("role", words().role, Object.entries({ player, operator }), role);
}
