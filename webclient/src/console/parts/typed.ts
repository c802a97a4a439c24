// Lists as people type them.

/** Names or labels, with commas of either width, spaces or both between. */
export function typedList(text: string): string[] {
  const items = text
    .normalize("NFKC")
    .replace(/\s*=\s*/g, "=")
    .split(/[\s,;、。|]+/);
  return [...new Set(items.filter(Boolean))];
}

/** Tags may hold spaces, so only what Western and Chinese keyboards put between items parts them. The CLI has the same. */
export function typedTags(text: string): string[] {
  return text
    .split(/[,，﹐、､﹑;；﹔|｜。｡\u3000\t\r\n]/)
    .map((tag) => tag.trim())
    .filter(Boolean);
}

/** Lines of name=value, or of name = "value" as RetroArch keeps them. `refuse` is given a line that is neither. */
export function typedOptions(text: string, refuse: (line: string) => never): Record<string, string> {
  const options = new Map<string, string>();
  for (const line of text.split(/[\r\n]+/).map((line) => line.trim())) {
    if (!line || line.startsWith("#")) continue;
    const [, name, value] = /^(.+?)\s*[=＝]\s*(.*)$/.exec(line) ?? refuse(line);
    if (options.has(name)) refuse(line);
    options.set(name, value.replace(/^"(.*)"$/, "$1"));
  }
  return Object.fromEntries(options);
}
