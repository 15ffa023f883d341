import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { launch, SITE } from "./browser.js";

const browser = await launch();
const folder = await mkdtemp(join(tmpdir(), "marsilea-"));
after(() => Promise.all([browser.close(), rm(folder, { recursive: true })]));

/** Runs the desktop program in the tests' folder. */
const marsilea = (...words) => String(execFileSync(process.env.MARSILEA, words, { cwd: folder }));

/** A test on a page of its own, which must leave the console clean. */
function visiting(title, example, options, body) {
  test(title, async () => {
    const visit = await browser.visit(example, options);
    try {
      await body(visit, visit.page);
      assert.deepEqual(visit.faults, []);
    } finally {
      await visit.page.close();
    }
  });
}

function assertNear(values, expected, tolerance) {
  const isNear = values.every((value, index) => Math.abs(value - expected[index]) <= tolerance);
  assert.ok(isNear, `${values} is not ${expected}`);
}

/** The ends of the Inferno colour map. */
const [LOWEST, HIGHEST] = [
  [0, 0, 4],
  [252, 255, 164],
];

/** A bowl of 40 by 30 cells of 10 m. */
function bowl() {
  const height = (i, j) => ((i - 19.5) ** 2 + (j - 14.5) ** 2) / 50;
  const row = (_, j) => Array.from({ length: 40 }, (_, i) => height(i, j)).join(" ");
  const header = "ncols 40\nnrows 30\nxllcorner 0\nyllcorner 0\ncellsize 10\n";
  return header + Array.from({ length: 30 }, row).join("\n");
}

test("the download is under 4 MB compressed", async (context) => {
  let bytes = 0;
  for (const name of await readdir(SITE)) {
    // Only a browser that cannot run the rest fetches the recording.
    if (name !== "recording.gif") bytes += gzipSync(await readFile(new URL(name, SITE))).length;
  }
  context.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 4e6, `${bytes} bytes`);
});

visiting(
  "a deck runs, pauses, is drawn and takes a blast",
  "circle_walls",
  {},
  async (visit, page) => {
    const paused = await visit.pause();
    await page.keyboard.press("s");
    await visit.until((status) => status.step === paused.step + 1 && status.at_rest);

    const start = await visit.reset();
    assertNear(await visit.colour(0.45, 0.42), HIGHEST, 1);
    assertNear(await visit.colour(0.7, 0.9), LOWEST, 1);
    await page.mouse.click(...(await visit.point(0.7, 0.9)));
    await visit.until((status) => status.totals[0] > start.totals[0] + 5);

    const picture = PNG.sync.read(await visit.download("p"));
    assert.equal(picture.width, start.picture[0] + start.picture[2]);
    assert.ok(picture.data.includes(Buffer.from(HIGHEST)));
    assert.match(String(await visit.download("e")), /state 3 geometry=circle/);
  },
);

visiting("the address chooses the solver, and water is poured", "sod", {}, async (visit, page) => {
  await visit.until((status) => status.name === "sod" && status.step > 0);
  await page.evaluate(() => location.assign("#valley"));
  await visit.until((status) => status.name === "valley");
  await visit.pause();
  const start = await visit.reset();
  await page.mouse.click(...(await visit.point(0.55, 0.5)));
  await visit.until((status) => status.totals[0] > 1.001 * start.totals[0]);

  await page.keyboard.press("ArrowRight");
  const next = await visit.until((status) => status.name !== "valley");
  assert.equal(new URL(page.url()).hash, `#${next.name}`);
});

visiting("a raster is opened and flooded; a bad file loses nothing", "sod", {}, async (visit) => {
  await visit.pause();
  await visit.openFiles({ "bowl.asc": "ncols 2\nnrows 2\ncellsize 1\n1 2 3" });
  const refused = await visit.until((status) => status.error);
  assert.match(refused.error, /bowl\.asc/);
  assert.equal(refused.name, "sod");

  await visit.openFiles({ "bowl.asc": bowl() });
  // A centimetre of rain, which has had ten minutes to gather.
  await visit.until((status) => status.name === "bowl" && status.totals[0] > 1200);
  await visit.pause();
  const [red, , blue] = await visit.colour(0.5, 0.5);
  assert.ok(blue > red + 40, "the middle of the bowl is under water");

  const lake = 'steps = 5\n[terrain]\nbed = "maps/bowl.asc"\nmanning = 0\n[initial]\ndepth = 2.0';
  await visit.openFiles({ "bowl.asc": bowl(), "lake.toml": lake });
  const { totals } = await visit.until((status) => status.name === "lake" && status.at_rest);
  assertNear([totals[0]], [400 * 300 * 2], 1);
});

/** Still water a metre deep in the bowl, for a few steps. */
const POND = `steps = 6
terrain = { bed = "bowl.asc", manning = 0.03 }
initial = { level = 1.0, region = [{ circle = { centre = [200, 150], radius = 30 }, level = 2 }] }
gauge = [{ name = "middle", at = [200, 150] }]`;

async function openPond(visit) {
  await visit.pause();
  await visit.openFiles({ "bowl.asc": bowl(), "pond.toml": POND });
  return visit.until((status) => status.name === "pond" && status.step === 6 && status.at_rest);
}

visiting("an arrow key loses no wall", "sod", {}, async (visit, page) => {
  await openPond(visit);
  await page.keyboard.press("2");
  const built = await visit.drag([0.3, 0.2], [0.3, 0.8]);
  assert.ok(built.changes > 0 && built.has_unsaved_work);
  await page.keyboard.press("ArrowRight");
  await visit.until((status) => status.name !== "pond" && /Undo/.test(status.message));
  await page.keyboard.press("Control+z");
  const back = await visit.until((status) => status.name === "pond" && status.at_rest);
  assert.deepEqual([back.changes, back.step, back.totals], [built.changes, 6, built.totals]);
});

visiting("each save is one file with its own terrain", "sod", {}, async (visit, page) => {
  await openPond(visit);
  await page.keyboard.press("2");
  const saves = [];
  for (const across of [0.45, 0.56]) {
    await visit.drag([across, 0.3], [across, 0.7]);
    const bytes = await visit.download("e");
    await page.keyboard.press("r");
    const { totals } = await visit.until((it) => !it.message && it.step === 6 && it.at_rest);
    saves.push([bytes, totals[0]]);
  }
  assert.ok(saves[1][1] < 0.99 * saves[0][1], "each wall takes the place of some water");
  for (const [index, [bytes, volume]] of saves.entries()) {
    await visit.openFiles({ "bad.in": "" });
    await visit.until((status) => status.error);
    await visit.openFiles({ [`pond-saved (${index}).zip`]: bytes });
    const { totals } = await visit.until(
      (status) => !status.error && status.step === 6 && status.at_rest,
    );
    assertNear([totals[0] / volume], [1], 1e-4);
  }
});

visiting(
  "a link opens the same experiment, unless it is damaged",
  "sod",
  {},
  async (visit, page) => {
    await openPond(visit);
    for (const key of [",", ",", "q", "9"]) await page.keyboard.press(key);
    await visit.until((status) => status.step === 4 && status.at_rest);
    await page.mouse.click(...(await visit.point(0.5, 0.5)));
    await visit.until((status) => status.changes === 1 && status.at_rest);
    await page.keyboard.press("Space");
    const mine = await visit.until((status) => status.step === 6 && status.at_rest);
    assert.ok(mine.totals[1] > 0, "the inflow has run for two steps");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.keyboard.press("l");
    await visit.until((status) => status.link);
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(link, page.url());

    const pupil = await browser.visit(link.split("#")[1]);
    const theirs = await pupil.until((status) => status.step === 6 && status.at_rest);
    assert.deepEqual([theirs.name, theirs.quantity, theirs.totals], ["pond", "level", mine.totals]);
    await pupil.page.evaluate((cut) => location.assign(cut), link.slice(0, -40));
    const refused = await pupil.until((status) => status.error);
    assert.deepEqual(
      [refused.name, /damaged/.test(refused.error), pupil.faults],
      ["pond", true, []],
    );
    await pupil.page.close();
  },
);

visiting("results are opened, and a map and a plot are saved", "sod", {}, async (visit, page) => {
  await writeFile(join(folder, "bowl.asc"), bowl());
  await writeFile(join(folder, "pond.toml"), `${POND}\noutput.every = 1.0`);
  marsilea("water", "pond.toml", "--backend", "cpu");
  await visit.pause();
  await visit.focus("Open, Button");
  await page.keyboard.press("Enter");
  await visit.focus("Open a folder");
  const chooser = page.waitForEvent("filechooser");
  await page.keyboard.press("Enter");
  await (await chooser).setFiles(join(folder, "pond"));
  const last = await visit.until((status) => status.name === "pond" && status.at_rest);
  const [red, , blue] = await visit.colour(0.5, 0.5);
  assert.ok(last.step > 2 && blue > red + 40);
  for (let frame = last.step; frame > 0; frame--) await page.keyboard.press(",");
  await visit.until((status) => status.time === 0 && status.at_rest);

  await writeFile(join(folder, "depth.tif"), await visit.download("g"));
  assert.match(marsilea("info", "depth.tif"), /0 to 1\.99/);
  await visit.focus("Save as CSV: Level (m) at the gauges");
  assert.match(String(await visit.download("Enter")), /^time \(s\),middle\n0\.0,2\.0/);

  const map = await readFile(join(folder, "pond", "max_depth.tif"));
  await visit.openFiles({ "max_depth.tif": map });
  const opened = await visit.until((status) => status.quantity === "max_depth" && status.at_rest);
  assert.deepEqual([opened.error, opened.totals], [null, []]);
});

/** A dam break in 100 cells of 10 m, with a gauge on the line between two of them. */
const CHANNEL = `steps = 12
grid = { cells = [100, 30], cell_size = 10 }
initial = { depth = 1, region = [{ rectangle = [0, 0, 500, 300], depth = 2 }] }
gauge = [{ name = "line", at = [530, 150] }]`;

visiting(
  "a gauge is the run's own, and a run goes on past its end",
  "sod",
  {},
  async (visit, page) => {
    await writeFile(join(folder, "channel.toml"), CHANNEL);
    marsilea("water", "channel.toml", "--backend", "cpu", "--checkpoint", "channel.saved");
    const levels = (table) =>
      String(table)
        .trim()
        .split("\n")
        .slice(1)
        .map((row) => Number(row.split(",")[1]));
    const expected = levels(await readFile(join(folder, "channel", "gauges.csv")));
    await visit.pause();
    await visit.openFiles({ "channel.toml": CHANNEL });
    const end = await visit.until((it) => it.name === "channel" && it.step === 12 && it.at_rest);
    await visit.focus("Save as CSV: Level (m) at the gauges");
    const seen = levels(await visit.download("Enter"));
    assert.ok(seen.length === 13 && seen[12] > 1.3);
    assertNear(seen, expected, 1e-4);

    await visit.focus("Scheme and resolution");
    await page.keyboard.press("Enter");
    await visit.focus("Go on past the end");
    await page.keyboard.press("Space");
    await visit.until((status) => {
      assert.ok(status.time >= end.time);
      return status.step > 12;
    });

    await page.keyboard.press("Escape");
    await visit.pause();
    const saved = await readFile(join(folder, "channel.saved"));
    await visit.openFiles({ "channel.saved": saved, "channel.toml": CHANNEL });
    const opened = await visit.until((status) => status.totals.length === 0 && status.at_rest);
    assertNear([opened.time], [end.time], 1e-4);
  },
);

visiting("a plot shows its values under the pointer", "sod", {}, async (visit, page) => {
  await visit.pause();
  await visit.reset();
  // The legend of the first plot, which has the densities on the two sides of the diaphragm.
  const legend = async (x) => {
    await page.mouse.move(x, 270);
    await visit.frames();
    return page.screenshot({ clip: { x: 700, y: 330, width: 200, height: 40 } });
  };
  const [left, right] = [await legend(700), await legend(850)];
  assert.ok(!left.equals(right) && left.equals(await legend(700)));
});

visiting(
  "runoff only tints the ground, and poured water is counted",
  "sod",
  {},
  async (visit, page) => {
    await visit.pause();
    const films = `steps = 1
grid = { cells = [60, 30], cell_size = 10 }
initial.region = [
  { rectangle = [200, 0, 400, 300], depth = 0.015 },
  { rectangle = [400, 0, 600, 300], depth = 1 },
]`;
    await visit.openFiles({ "films.toml": films });
    const start = await visit.until((status) => status.name === "films" && status.at_rest);
    const dry = await visit.colour(0.2, 0.5);
    assertNear(await visit.colour(0.5, 0.5), dry, 20);
    assert.ok((await visit.colour(0.8, 0.5))[0] < dry[0] - 60);
    await page.mouse.click(...(await visit.point(0.2, 0.5)));
    const { totals } = await visit.until((status) => status.totals[1] > 0 && status.at_rest);
    assertNear([totals[0] - totals[1]], [start.totals[0]], 0.1);
  },
);

function refusePickers() {
  HTMLInputElement.prototype.showPicker = () => {
    throw new DOMException("It is too long since a gesture.", "NotAllowedError");
  };
}
visiting(
  "a refused picker gets a message",
  "sod",
  { prepare: refusePickers },
  async (visit, page) => {
    await visit.pause();
    await page.keyboard.press("o");
    const { error } = await visit.until((status) => status.error);
    assert.match(error, /would not show its file picker/);
  },
);

visiting("a raster dropped on the page is opened", "sod", {}, async (visit, page) => {
  await visit.pause();
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "bowl.asc"));
    return transfer;
  }, bowl());
  await page.dispatchEvent("#viewer", "drop", { dataTransfer });
  await visit.until((status) => status.name === "bowl" && status.totals[0] > 0);
});

visiting("the benchmark's cases meet their tolerances in f32", "sod", {}, async (visit, page) => {
  await visit.pause();
  await page.keyboard.press("b");
  await visit.until(({ benchmark_progress: it }) => it?.[0] === "hydro/bm_short" && it[1] > 0.06);
  // Those that follow are large, and take a software GPU minutes.
  const { benchmark } = await visit.until((status) => status.benchmark.length >= 2);
  const verdicts = benchmark.map(({ name, error, tolerance }) => [name, error <= tolerance]);
  assert.deepEqual(verdicts.slice(0, 2), [
    ["hydro/circle_walls", true],
    ["water/force/oracle", true],
  ]);
});

const phone = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
visiting("a phone's tap sets off a blast", "circle_walls", phone, async (visit, page) => {
  await visit.pause();
  const start = await visit.reset();
  assert.equal(start.picture[0] + start.picture[2], 375);
  await page.touchscreen.tap(...(await visit.point(0.85, 0.8)));
  await visit.until((status) => status.totals[0] > start.totals[0] + 5);
});

visiting("a pinch zooms, and stirs nothing", "circle_walls", phone, async (visit, page) => {
  await visit.pause();
  const start = await visit.reset();
  const [x, y] = await visit.point(0.42, 0.47);
  assertNear(await visit.colour(0.8, 0.47), LOWEST, 1);

  const screen = await page.context().newCDPSession(page);
  const touch = (type, touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const apart = (gap) => [-1, 1].map((side, id) => ({ x: x + side * gap, y, id }));
  await touch("touchStart", apart(10));
  for (const gap of [12, 20, 40, 80, 120]) {
    await visit.frames();
    await touch("touchMove", apart(gap));
  }
  await visit.frames();
  await touch("touchEnd", []);
  await visit.frames();
  const end = await visit.until((status) => status.at_rest);
  assertNear(await visit.colour(0.8, 0.47), HIGHEST, 1);
  assert.deepEqual(end.totals, start.totals);
});

const sideways = { ...phone, viewport: { width: 844, height: 390 } };
visiting("a phone held sideways has a large picture", "circle_walls", sideways, async (visit) => {
  const { picture } = await visit.pause();
  assert.ok(picture[3] > 300, `${picture}`);
});

function keepDevice() {
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    window.device = await request.call(this, descriptor);
    return window.device;
  };
}
visiting(
  "a lost device is reported and replaced",
  "sod",
  { prepare: keepDevice },
  async (visit, page) => {
    await visit.pause();
    await visit.openFiles({ "bowl.asc": bowl() });
    await visit.until((status) => status.name === "bowl" && status.step > 0);
    await page.evaluate(() => window.device.destroy());
    await page.getByRole("button", { name: "Start again" }).click();
    await visit.until((status) => /was lost/.test(status.error) && status.at_rest);
    await page.keyboard.press("Space");
    await visit.until((status) => status.name === "bowl" && status.step > 0);
  },
);

const prepare = () => delete Navigator.prototype.gpu;
visiting("without WebGPU there is a recording, and advice", "", { prepare }, async (_, page) => {
  await page.getByText("This browser has no WebGPU").waitFor();
  await page.getByText("marsilea view").waitFor();
  await page.waitForFunction(() => document.querySelector("img").naturalWidth > 300);
});
