import { cover, element } from "./page.js";

const example = () => location.hash.slice(1);

/** Why the viewer cannot run here, if it cannot. */
async function obstacle() {
  if (!isSecureContext) return "WebGPU works only on pages served over HTTPS or from localhost.";
  if (!navigator.gpu) return "This browser has no WebGPU, which the simulation runs on.";
  if (!(await navigator.gpu.requestAdapter())) return "This browser offers WebGPU no GPU.";
  return null;
}

async function start() {
  cover("Loading…");
  try {
    const reason = await obstacle();
    if (reason) return cover(reason, "fallback");
    const viewer = await import("./marsilea.js");
    await viewer.default();
    await viewer.start(element("viewer"), example());
    window.onhashchange = () => viewer.choose(example());
    element("restart").onclick = start;
    element("cover").hidden = true;
    element("viewer").focus();
  } catch (error) {
    cover(`The viewer could not start: ${error}`, "fallback");
  }
}

// Nothing in the module can be trusted after a panic.
window.addEventListener("error", ({ error }) => {
  if (!(error instanceof WebAssembly.RuntimeError)) return;
  cover("The viewer has stopped; it may have run out of memory.", "restart");
  element("restart").onclick = () => location.reload();
});

start();
