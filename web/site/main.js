import { cover, droppedFiles, element } from "./page.js";

/** Why the viewer cannot run here, if it cannot. */
async function obstacle() {
  if (!isSecureContext) return "WebGPU works only on pages served over HTTPS or from localhost.";
  if (!navigator.gpu) return "This browser has no WebGPU, which the simulation runs on.";
  if (!(await navigator.gpu.requestAdapter())) return "This browser offers WebGPU no GPU.";
  return null;
}

let openFiles;

async function start() {
  cover("Loading…");
  try {
    const reason = await obstacle();
    if (reason) return cover(reason, "fallback");
    const viewer = await import("./marsilea.js");
    await viewer.default();
    await viewer.start(element("viewer"), location.href.split("#")[0], location.hash);
    window.onhashchange = () => viewer.choose(location.hash);
    openFiles = viewer.openFiles;
    element("restart").onclick = start;
    element("cover").hidden = true;
    element("viewer").focus();
  } catch (error) {
    cover(`The viewer could not start: ${error}`, "fallback");
  }
}

// This comes before the canvas's own handler, which cannot look into a folder.
async function drop(event) {
  event.preventDefault();
  event.stopPropagation();
  element("viewer").dispatchEvent(new DragEvent("dragleave"));
  openFiles?.(await droppedFiles(event.dataTransfer));
}
window.addEventListener("drop", drop, { capture: true });

// Nothing in the module can be trusted after a panic.
window.addEventListener("error", ({ error }) => {
  if (!(error instanceof WebAssembly.RuntimeError)) return;
  cover("The viewer has stopped; it may have run out of memory.", "restart");
  element("restart").onclick = () => location.reload();
});

start();
