// Source: https://www.gnu.org/software/tar/manual/html_node/Standard.html
import { createTarDecoder } from "modern-tar";
import { streamOf } from "../read.ts";
import type { Source } from "../source.ts";
import type { Unpacking } from "./unpacking.ts";

export async function unpackTar(source: Source, into: Unpacking): Promise<void> {
  const pieces = streamOf(source);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      // At an early end the decoder drops the entries that it still holds, and the error would name the wrong one.
      const { done, value } = await pieces
        .next()
        .catch((error: unknown) => into.caughtUp().then(() => Promise.reject(error)));
      if (done) await into.caughtUp();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const { readable, writable } = createTarDecoder({ strict: true });
  // Gzip's checksum comes after the last entry, so the feeding has to end well too.
  const failure = stream.pipeTo(writable).then(
    () => undefined,
    (error: unknown) => ({ error }),
  );
  try {
    for await (const { header, body } of readable) {
      const { name, type, size, mtime, linkname = "", pax = {} } = header;
      const isSparse = Object.keys(pax).some((key) => key.startsWith("GNU.sparse."));
      into.admit(size);
      if (type === "file" && !isSparse) {
        await into.addFile(name, mtime, async (append) => {
          for await (const piece of body) await append(piece);
        });
        continue;
      }
      await body.cancel();
      if (isSparse) into.tree.add(pax["GNU.sparse.name"] ?? name, { reason: "is stored sparse; unpack the archive" });
      else if (type === "directory") into.tree.add(name, "folder");
      else if (type === "link" || type === "symlink")
        into.tree.add(name, { link: linkname, fromRoot: type === "link" });
      else into.tree.add(name, { reason: "is neither a file nor a folder" });
    }
    const failed = await failure;
    if (failed) throw failed.error;
  } finally {
    await pieces.return(undefined);
  }
}
