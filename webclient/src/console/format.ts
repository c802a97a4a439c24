import { ApiError, ProxyError } from "../api.ts";
import { words } from "./words/words.ts";

export function count(value: number, decimals = 0): string {
  return value.toLocaleString(words().tag, { maximumFractionDigits: decimals });
}

export function rate(bytesPerSecond: number): string {
  return `${count(bytesPerSecond / 1000, 1)} KB/s`;
}

export function size(bytes: number): string {
  if (bytes >= 1e9) return `${count(bytes / 1e9, 1)} GB`;
  return bytes < 1e6 ? `${count(bytes / 1e3, 1)} KB` : `${count(bytes / 1e6, 1)} MB`;
}

export function percent(share: number, decimals = 0): string {
  return `${count(100 * share, decimals)}%`;
}

export function duration(seconds: number): string {
  return seconds > 0 && seconds % 60 === 0
    ? words().minutes(count(seconds / 60))
    : words().seconds(count(seconds, 1));
}

export function clock(time: string | number): string {
  return new Date(time).toLocaleTimeString(words().tag, { timeStyle: "short", hourCycle: "h23" });
}

export function moment(time: string): string {
  const style = { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" } as const;
  return new Date(time).toLocaleString(words().tag, style);
}

/** The word for a value from the server, which may be newer than this page. */
export function wordFor(known: Record<string, string>, value: string, otherwise = value): string {
  return Object.keys(known).includes(value) ? known[value] : otherwise;
}

export function causeOf(error: unknown): string {
  if (error instanceof ProxyError) return error.message;
  if (!(error instanceof ApiError)) return words().unreachable;
  const { errors, serverErrors } = words();
  return wordFor({ ...errors, ...serverErrors?.(error.message) }, error.code, error.message);
}
