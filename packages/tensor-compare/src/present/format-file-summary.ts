import { count, formatTable, inert, palette, type TextOptions } from "@diag/terminal";
import type { FileSummary } from "../model/file-summary.ts";
import { formatNumber } from "../model/format-number.ts";
import { formatShape } from "../model/view.ts";

const MAX_TENSORS = 40;
const MAX_VALUES = 15;

/**
 * What a file holds, as text. Long lists are cut, keeping the tensors with NaNs or infinities.
 *
 * @example
 * console.log(formatFileSummary(await summarizeFile("acts.npz")));
 */
export function formatFileSummary(
  { path, format, tensors, values, warnings }: FileSummary,
  options: TextOptions = {},
): string {
  const colors = palette(options);
  const unusual = tensors.filter(({ statistics }) => statistics.nanCount + statistics.infCount > 0);
  const shown = new Set([...new Set([...unusual, ...tensors])].slice(0, MAX_TENSORS));
  const numbers = ["mean", "std", "min", "max", "NaN", "Inf"].map((title) => ({ title, align: "right" as const }));
  const tensorRows = tensors
    .filter((tensor) => shown.has(tensor))
    .map(({ name, dtype, shape, statistics: { mean, std, min, max, nanCount, infCount } }) => [
      name || "(the file)",
      dtype,
      formatShape(shape),
      ...[mean, std, min, max, nanCount, infCount].map(formatNumber),
    ]);
  const valueRows = values.slice(0, MAX_VALUES).map(({ name, value }) => [name || "(the file)", value]);
  const more = (hidden: number): string[] => (hidden > 0 ? [`and ${hidden} more; --json lists them all`] : []);
  const others = values.length > 0 ? ` and ${count(values.length, "other value")}` : "";
  const unreadable = warnings.filter(({ code }) => code === "unsupported").length;
  const unread = unreadable > 0 ? `, and ${unreadable} more that cannot be read` : "";
  const sections = [
    [colors.strong(`${inert(path)} (${format}) holds ${count(tensors.length, "tensor")}${others}${unread}.`)],
    tensors.length === 0
      ? []
      : [
          ...formatTable(
            [{ title: "tensor", maxWidth: 80 }, { title: "dtype" }, { title: "shape" }, ...numbers],
            tensorRows,
          ),
          ...more(tensors.length - shown.size),
        ],
    values.length === 0
      ? []
      : [
          ...formatTable(
            [
              { title: "name", maxWidth: 60 },
              { title: "value", maxWidth: 100 },
            ],
            valueRows,
          ),
          ...more(values.length - MAX_VALUES),
        ],
    [
      ...warnings.slice(0, MAX_VALUES).map(({ message }) => colors.doubt(`Warning: ${inert(message)}`)),
      ...more(warnings.length - MAX_VALUES),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
