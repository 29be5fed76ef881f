import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diskSource } from "@diag/io/node";
import { describeWith, programPath, scratchDir, sharedPath } from "@diag/testing";
import { describe, expect, test } from "vitest";
import { loadTensor, openTensorFile, tensorsIn, toNumbers, unreadableIn } from "../src/index.ts";

const fixture = (name) => join(import.meta.dirname, "fixtures", name);
const open = (path) => openTensorFile(diskSource(path));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const valuesOf = (tensor) => [...toNumbers(loadTensor(tensor))];

describe("the project's files", () => {
  test.each(Object.entries(readJson(fixture("expected.json"))))("%s holds what its writer reads", (name, expected) => {
    const found = tensorsIn(open(fixture(name)));
    expect(found.map((entry) => entry.name).sort()).toEqual(Object.keys(expected).sort());
    for (const { name: key, tensor } of found) {
      const { dtype, shape } = tensor;
      expect({ dtype, shape, values: valuesOf(tensor) }, key).toEqual({
        ...expected[key],
        values: expected[key].values.map(Number),
      });
    }
  });

  test("tensors are found inside cycles and unknown classes, beside one that has no data", () => {
    const file = open(fixture("objects.pt"));
    expect(tensorsIn(file).map(({ name }) => name)).toEqual(["cycle.0", "args.bias"]);
    expect(unreadableIn(file.value).map(({ message }) => message)).toEqual([expect.stringContaining("meta device")]);
  });

  test.each(["dtypes.pt", "legacy.pt", "dtypes.safetensors", "arrays.npz", "array.npy"])("%s cut short", (name) => {
    const path = join(scratchDir(), name);
    writeFileSync(path, readFileSync(fixture(name)).subarray(0, -30));
    expect(() => tensorsIn(open(path))).toThrow(
      expect.objectContaining({ code: "truncated", message: expect.stringContaining(path) }),
    );
  });

  test.each([
    ["", "empty_file"],
    ["hello", "wrong_format"],
    ["\xff\xff\xff\xff\xff\xff\x00\x00{}", "truncated"],
    ["\x93NUMPY\x01\x00\x3e\x00{'descr':'<f8','fortran_order':False,'shape':(99999999999,), }", "truncated"],
  ])("%j is refused as %s", (content, code) => {
    const path = join(scratchDir(), "bad.pt");
    writeFileSync(path, content, "latin1");
    expect(() => open(path)).toThrow(expect.objectContaining({ code }));
  });

  test("more files than may be open at once stay readable", () => {
    const files = Array.from({ length: 300 }, () => open(fixture("array.npy")));
    for (const file of files) expect(valuesOf(file.value)[0]).toBe(-5);
    for (const file of files) file.close();
  });
});

describeWith(["torch"], "large files", () => {
  test("a zip64 past 4 GiB and a compressed array past the in-memory limit are read at any offset", () => {
    const dir = scratchDir();
    // `skip_data` leaves the 4 GiB as a hole in the file; the entry behind it is then filled in.
    const script = `
import numpy as np, torch
with torch.serialization.skip_data():
    torch.save({"big": torch.empty(2**32 + 64, dtype=torch.uint8), "after": torch.empty(3)}, "huge.pt")
offset = torch._C.PyTorchFileReader("huge.pt").get_record_offset("data/1")
with open("huge.pt", "r+b") as file:
    file.seek(offset); file.write(np.array([1, 2, 3], "f4").tobytes())
np.savez_compressed("packed.npz", a=np.arange(900000, dtype="i4"), b=-np.arange(900000, dtype="i4"))`;
    execFileSync(programPath("torch"), ["-c", script], { cwd: dir });
    const [big, after] = tensorsIn(open(join(dir, "huge.pt")));
    expect(big.tensor.shape).toEqual([2 ** 32 + 64]);
    expect(valuesOf(after.tensor)).toEqual([1, 2, 3]);
    expect(() => loadTensor(big.tensor)).toThrow(expect.objectContaining({ code: "too_large" }));

    const packed = open(join(dir, "packed.npz"));
    const [a, b] = tensorsIn(packed).map(({ tensor }) => tensor);
    const at = (tensor, offset) => valuesOf({ ...tensor, shape: [1], offset })[0];
    expect([at(b, 899999), at(a, 5), at(a, 700000), at(b, 300000)]).toEqual([-899999, 5, 700000, -300000]);
    packed.close();
  });
});

describeWith(["shared"], "every container, dtype and layout", () => {
  const path = (name) => sharedPath("tensor-compare/files", name);
  const number = (value) => (Number.isFinite(value) ? value : String(value));

  /** A value in the notation of the ground truth. */
  function spell(value) {
    if (typeof value === "bigint") return { int: String(value) };
    if (typeof value !== "object" || value === null) return value;
    const spelled = {
      tensor: () => ({ tensor: { dtype: value.dtype, shape: value.shape, values: valuesOf(value) } }),
      float: () => (Number.isFinite(value.value) ? value.value : { float: number(value.value) }),
      complex: () => ({ complex: [value.real, value.imaginary] }),
      bytes: () => ({ bytes: Buffer.from(value.bytes).toString("hex") }),
      dict: () => ({ dict: [...value.entries].map((pair) => pair.map(spell)) }),
      symbol: () => ({ [value.type]: value.text }),
      object: () => ({ opaque: value.className }),
    }[value.kind];
    return spelled ? spelled() : { [value.kind]: value.items.map(spell) };
  }

  const truth = JSON.parse(readFileSync(path("expected.json"), "utf8"), (key, value) => {
    if (key === "dtype" && value === "quint8") return "float32";
    return key === "values" && value ? value.flat().map(Number) : value;
  });
  const sorted = ({ dict }) => dict.toSorted(([a], [b]) => (a < b ? -1 : 1));

  test.each(Object.entries(truth))("%s", (name, { value, error }) => {
    if (error || name === "object-meta-device.pt") {
      expect(() => tensorsIn(open(path(name)))).toThrow(
        expect.objectContaining({ name: "DiagError", message: expect.stringContaining(name) }),
      );
      return;
    }
    const found = spell(open(path(name)).value);
    if (name.endsWith(".safetensors")) expect(sorted(found)).toEqual(sorted(value));
    else expect(found).toEqual(value);
  });
});
