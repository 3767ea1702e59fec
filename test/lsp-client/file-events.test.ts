import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { Disk } from "#lsp-client/files/disk.ts";
import { folder } from "../support/project.ts";

test("a folder that is moved out and back in quick turns is listed whenever it is there", async () => {
  const outside = folder({}, { git: false });
  const { root, path, onClose } = folder({ "lib/a.ts": "" });
  const disk = new Disk(root, process.env);
  onClose(() => disk.close());
  await disk.sync();
  const listedAfterMove = async (from, to) => {
    renameSync(from, to);
    await disk.sync();
    return disk.files().includes(path("lib/a.ts"));
  };
  for (let turn = 0; turn < 200; turn++) {
    expect(await listedAfterMove(path("lib"), outside.path("lib"))).toBe(false);
    expect(await listedAfterMove(outside.path("lib"), path("lib"))).toBe(true);
  }
});
