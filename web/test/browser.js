// Serves the built site from a sub-path, and opens it in Chromium with software WebGPU.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const SITE = new URL("../../target/site/", import.meta.url);
const FOLDER = "/some/folder/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".gif": "image/gif",
  ".wasm": "application/wasm",
};
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];
const PATIENCE_MS = 300_000;

async function respond(request, response) {
  const name = request.url.startsWith(FOLDER) && (request.url.slice(FOLDER.length) || "index.html");
  const body = /^[\w-]+\.\w+$/.test(name) && (await readFile(new URL(name, SITE)).catch(() => {}));
  if (body) response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(body);
  else response.writeHead(404).end();
}

export async function launch() {
  const server = createServer(respond);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}${FOLDER}`;
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  const browser = await chromium.launch({ executablePath, args: SOFTWARE_WEBGPU });
  return {
    /** `prepare` runs in the page before its own scripts. The rest are Playwright's options. */
    async visit(example, { prepare, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 900, height: 600 }, ...options });
      const visit = new Visit(page, address);
      if (prepare) await page.addInitScript(prepare);
      await page.goto(`${address}#${example}`);
      return visit;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

class Visit {
  /** What the console complained of, and anything fetched from elsewhere. */
  faults = [];

  constructor(page, address) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    // Playwright starts to catch pickers some time after its first listener, so it keeps one.
    page.on("filechooser", () => {});
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => {
      if (["error", "warning"].includes(message.type())) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      if (
        !request
          .url()
          .replace(/^blob:.*/, address)
          .startsWith(address)
      )
        this.faults.push(request.url());
    });
  }

  /** The viewer's status, once it meets a condition. */
  async until(holds) {
    for (const start = Date.now(); ; await this.page.waitForTimeout(50)) {
      const json = await this.page.evaluate(() => document.getElementById("viewer").dataset.status);
      if (json && holds(JSON.parse(json))) return JSON.parse(json);
      if (this.faults.length > 0 || Date.now() - start > PATIENCE_MS) {
        throw new Error(`never ${holds}\n${json}\n${this.faults.join("\n")}`);
      }
    }
  }

  /** Lets the viewer see all the input so far, however slowly it draws. */
  async frames() {
    for (let frame = 0; frame < 4; frame++) {
      await this.page.evaluate(() => new Promise(requestAnimationFrame));
    }
  }

  async pause() {
    await this.until((status) => status.playing && status.step > 0);
    await this.page.keyboard.press("Space");
    return this.until((status) => status.at_rest);
  }

  async reset() {
    await this.page.keyboard.press("r");
    return this.until((status) => status.at_rest && status.step === 0);
  }

  /** A point of the picture, by fractions of its width and height from the top left. */
  async point(across, down) {
    const [left, top, width, height] = (await this.until(() => true)).picture;
    return [Math.round(left + across * width), Math.round(top + down * height)];
  }

  async colour(across, down) {
    const [x, y] = await this.point(across, down);
    const clip = { x, y, width: 1, height: 1 };
    return [...PNG.sync.read(await this.page.screenshot({ clip })).data.subarray(0, 3)];
  }

  async openFiles(files) {
    // While a software GPU is busy, a key may be obeyed too late for a picker.
    await this.until((status) => status.at_rest);
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.keyboard.press("o");
    const asFile = ([name, data]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(data) });
    await (await chooser).setFiles(Object.entries(files).map(asFile));
  }

  /** Presses the left button at one point of the picture, and lets go at another. */
  async drag(from, to) {
    await this.page.mouse.move(...(await this.point(...from)));
    for (const action of [
      () => this.page.mouse.down(),
      async () => this.page.mouse.move(...(await this.point(...to)), { steps: 3 }),
      () => this.page.mouse.up(),
    ]) {
      await this.frames();
      await action();
    }
    await this.frames();
    return this.until((status) => status.at_rest);
  }

  /** Tabs to a control, by what a screen reader is told of it. */
  async focus(name) {
    const heard = [];
    await this.frames();
    while (heard.length < 90) {
      await this.page.keyboard.press("Tab");
      await this.frames();
      heard.push(await this.page.locator("#focus").textContent());
      if (heard.at(-1).startsWith(name)) return;
    }
    throw new Error(`no ${name} among ${heard.join("\n")}`);
  }

  async download(key) {
    const download = this.page.waitForEvent("download");
    await this.page.keyboard.press(key);
    return readFile(await (await download).path());
  }
}
