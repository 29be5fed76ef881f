// What every public call, and every row of a table of formats, must do with bad input and bad usage.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { copyOf, filesBelow, PACKINGS } from "./packings.ts";
import { scratchDir } from "./scratch-dir.ts";

type MaybePromise<T> = T | Promise<T>;
interface Result {
  readonly warnings?: readonly { readonly code: string; readonly message: string }[];
}
interface Options {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { label: string; done: number; total?: number | undefined }) => void;
}

export interface CallContract<R extends Result> {
  /** Gives the path of a sound input. Without one, the call reads no file. */
  readonly input?: () => MaybePromise<string>;
  /** Makes the call. One that writes gets a fresh output each time, and a handle is closed before it is returned. */
  call(path: string, options: Options): Promise<R>;
  readonly schema?: { parse(value: unknown): unknown };
  /** The part of the result that must not depend on how the input was packed. Default: all of it. */
  essence?(result: R): unknown;
  /** Why the call cannot report progress, or take a packed input. */
  readonly noProgress?: string;
  readonly noPacking?: string;
  /** Set where the input is there to be changed, as a run is by its pruning. */
  readonly changesInput?: true;
  /** Set for a server, for which an abort is the usual way to end. */
  readonly runsUntilAborted?: true;
}

interface FormatSample {
  /** The path of a sound input that holds the format. */
  readonly input: string;
  /** Where the input is a folder: the file in it that has the format. */
  readonly file?: string;
}

export interface FormatContract<R extends Result> {
  readonly table: readonly { readonly name: string }[];
  /** One for each row, by its name. */
  readonly samples: Readonly<Record<string, () => MaybePromise<FormatSample>>>;
  /** The name of the row that recognises the file. */
  rowOf(path: string): string | undefined;
  call(path: string, row: string): Promise<R>;
}

const FOREIGN_TEXT = "Dear all,\nthe cluster is down on Friday.\n";

export function describeCall<R extends Result>(name: string, contract: CallContract<R>): void {
  const { input, call, schema, essence = (result) => result } = contract;
  const sound = async (): Promise<string> => (input ? copyOf(await input()) : "");
  const shown = (result: R, path: string): unknown =>
    JSON.parse(
      JSON.stringify(essence(result))
        .replaceAll(path, "INPUT")
        .replace(/\.gz\b/g, ""),
    );

  describe(`the contract of ${name}`, () => {
    test("a sound input gives a result that fits its schema, and stays as it is", async () => {
      const path = await sound();
      const before = input && filesBelow(dirname(path));
      const result = await call(path, {});
      expect(result.warnings?.filter(({ code }) => code === "unknown_option") ?? []).toEqual([]);
      schema?.parse(JSON.parse(JSON.stringify(result)));
      if (input && !contract.changesInput) expect(filesBelow(dirname(path))).toEqual(before);
    });

    test("a misspelt option is named", async () => {
      const complaints = await call(await sound(), { singal: new AbortController().signal } as Options).then(
        ({ warnings }) => warnings,
        (error) => [error],
      );
      expect(complaints?.map(({ code, message }) => `${code}: ${message}`)).toContainEqual(
        expect.stringMatching(/^unknown_option: .*"singal".*"signal"|^invalid_option: .*singal/),
      );
    });

    test("a signal that is already aborted ends the call", async () => {
      const reason = new Error("stopped");
      const ending = call(await sound(), { signal: AbortSignal.abort(reason) });
      if (contract.runsUntilAborted) await expect(ending).resolves.toMatchObject({ warnings: [] });
      else await expect(ending).rejects.toBe(reason);
    });

    if (!contract.noProgress) {
      test("progress is reported, and an abort at its first report gives its reason", async () => {
        const reports: Parameters<Required<Options>["onProgress"]>[0][] = [];
        await call(await sound(), { onProgress: (report) => reports.push(report) });
        expect(reports).not.toEqual([]);
        expect(reports.filter(({ label, done, total = done }) => !(label && done >= 0 && done <= total))).toEqual([]);
        const [controller, reason] = [new AbortController(), new Error("stopped")];
        const options = { signal: controller.signal, onProgress: () => controller.abort(reason) };
        await expect(call(await sound(), options)).rejects.toBe(reason);
      });
    }
    if (!input) return;

    test("an absent input is named", async () => {
      const path = join(scratchDir(), "absent");
      await expect(call(path, {})).rejects.toMatchObject({ ...refusalOf(path), code: "not_found" });
    });

    test.each<[string, (path: string) => void]>([
      ["an empty file", (path) => writeFileSync(path, "")],
      ["a foreign file", (path) => writeFileSync(path, FOREIGN_TEXT)],
      ["an empty folder", (path) => mkdirSync(path)],
    ])("%s is refused by name", async (_, make) => {
      const path = join(scratchDir(), basename(await input()));
      make(path);
      await expect(call(path, {})).rejects.toMatchObject(refusalOf(path));
    });

    if (contract.noPacking) return;
    test.each(Object.entries(PACKINGS))("%s gives the same result", async (_, pack) => {
      const path = await sound();
      const packed = pack(path);
      expect(shown(await call(packed.path, {}), packed.shownAs)).toEqual(shown(await call(path, {}), path));
    });
  });
}

export function describeFormats<R extends Result>({ table, samples, rowOf, call }: FormatContract<R>): void {
  test("every format has a sample", () => {
    expect(Object.keys(samples).sort()).toEqual(table.map(({ name }) => name).sort());
  });

  describe.each(Object.entries(samples))("the contract of %s", (row, sample) => {
    const fresh = async (): Promise<{ input: string; file: string }> => {
      const { input, file = "" } = await sample();
      const copy = copyOf(input);
      return { input: copy, file: join(copy, file) };
    };

    test("its own row recognises it", async () => {
      expect(rowOf((await fresh()).file)).toBe(row);
    });

    test.each<[string, (bytes: Buffer) => Buffer | string]>([
      ["empty", () => ""],
      ["foreign", () => FOREIGN_TEXT],
      ["cut after a few bytes", (bytes) => bytes.subarray(0, 11)],
      ["cut in the middle", (bytes) => bytes.subarray(0, Math.floor(bytes.length / 2) + 3)],
    ])("a file that is %s is refused by name, or gets a warning", async (_, damage) => {
      const { input, file } = await fresh();
      const known = new Set((await call(input, row)).warnings?.map(({ message }) => message));
      writeFileSync(file, damage(readFileSync(file)));
      await call(input, row).then(
        ({ warnings = [] }) => expect(warnings.filter(({ message }) => !known.has(message))).not.toEqual([]),
        (error) => expect(error).toMatchObject(refusalOf(basename(input))),
      );
    });
  });
}

function refusalOf(path: string): object {
  return { name: "DiagError", code: expect.any(String), message: expect.stringContaining(path) };
}
