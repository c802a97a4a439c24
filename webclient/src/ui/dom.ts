// Elements are built from nodes and never from markup, so a game's text can only be text.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number>;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** A way on that stands beside a line of news. */
export interface Action {
  name: string;
  label: string;
  run(): void;
}

export function actionButton({ name, label, run }: Action): HTMLButtonElement {
  return button({ class: "inline", name }, run, label);
}

/** Leaves an element alone when its content is the same, so that a press, a selection or the focus stays. */
export function update(element: HTMLElement, ...content: Child[]): void {
  const next = element.cloneNode() as HTMLElement;
  next.append(...content.flatMap((child) => child || []));
  if (!next.isEqualNode(element)) element.replaceChildren(...next.childNodes);
}

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}
