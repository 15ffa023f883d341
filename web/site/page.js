// What the viewer asks of the document. The two files src/view/*/web.rs import these.

const TOO_LATE =
  "The browser would not show its file picker. Pause and try again, or drop files here.";
/** So many parts of a file are asked for at once. */
const READS_AT_ONCE = 256;

/** Every file that has been chosen. The viewer knows each by its place here. */
const chosen = [];

export const element = (id) => document.getElementById(id);

/** Covers the viewer with a sentence, and with the element of this id if one is given. */
export function cover(sentence, id) {
  element("state").textContent = sentence;
  for (const each of ["restart", "fallback"]) element(each).hidden = each !== id;
  element("cover").hidden = false;
}

/** A file's number, path and length. None of it is read until the viewer needs it. */
const listed = (file, path) => [chosen.push(file) - 1, path, file.size];

/** As `listed` gives them; none if the user cancels. */
export async function chooseFiles(isFolder) {
  const input = element("files");
  input.value = "";
  input.webkitdirectory = isFolder;
  await new Promise((resolve, reject) => {
    input.onchange = input.oncancel = resolve;
    try {
      input.showPicker();
    } catch (error) {
      // A browser shows its picker only soon after a key or a click, and a frame can take longer.
      if (error.name === "NotAllowedError") reject(TOO_LATE);
      // A page embedded in another site may not call showPicker, but may do this.
      else input.click();
    }
  });
  return [...input.files].map((file) => listed(file, file.webkitRelativePath || file.name));
}

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [listed(file, entry.fullPath.slice(1))];
  }
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const each of entries) files.push(...(await filesIn(each)));
  }
}

/** Those of a drop, with all that its folders hold, as `listed` gives them. */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [listed(file, file.name)];
  });
  return (await Promise.all(found)).flat();
}

/** The bytes from each even entry of `bounds` to the next, one range after another. */
export async function readRanges(number, bounds) {
  const parts = [];
  for (let first = 0; first < bounds.length; first += 2 * READS_AT_ONCE) {
    const slices = [];
    for (let at = first; at < Math.min(bounds.length, first + 2 * READS_AT_ONCE); at += 2) {
      slices.push(chosen[number].slice(bounds[at], bounds[at + 1]));
    }
    parts.push(await new Blob(slices).arrayBuffer());
  }
  return parts.length === 1 ? parts[0] : new Blob(parts).arrayBuffer();
}

export function download(name, bytes) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Lets the browser deliver what the GPU has finished. */
export function nextTask() {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Tells a screen reader which control has the focus. */
export function announce(text) {
  element("focus").textContent = text;
}

let shown = {};

/** Keeps the address, the title and the text for screen readers in step with the viewer. */
export function report(json) {
  element("viewer").dataset.status = json;
  const [before, status] = [shown, JSON.parse(json)];
  shown = status;
  if (status.message !== before.message) element("message").textContent = status.message;
  window.onbeforeunload = status.has_unsaved_work ? (event) => event.preventDefault() : null;
  const hash = status.link ?? (status.built_in ? `#${status.name}` : "");
  if (hash !== location.hash && (status.name !== before.name || status.link !== before.link)) {
    history.replaceState(null, "", location.pathname + location.search + hash);
  }
  if (status.name === before.name) return;
  document.title = `${status.name} - marsilea`;
  element("caption").textContent = status.caption;
}

export function deviceLost(why) {
  cover(`The graphics device was lost (${why}). Your set-up has been kept.`, "restart");
}
