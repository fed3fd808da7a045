// Drives the explorer in headless Chromium. MEXER and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { chromium } from "playwright-core";

const program = process.env.MEXER ?? "../../target/debug/mexer";
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

export async function explore(context, game, width = 1280) {
  const server = spawn(program, ["serve", ...game.split(" ").filter(Boolean), "--port", "0", "--json"]);
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    server.kill();
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(20_000);
  await page.addInitScript(recordLabels);
  await page.goto(url);
  return page;
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** What the command says, as JSON. */
export const command = (words) => JSON.parse(execFileSync(program, [...words.split(" "), "--json"]));

/** Notes each text that is drawn on the map, and where. */
function recordLabels() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.labels = [];
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
    window.labels.push({ text, x, y, align: this.textAlign });
    fillText.call(this, text, x, y, ...rest);
  };
}

export async function submit(page, selector, text) {
  await page.fill(selector, text);
  await page.press(selector, "Enter");
}
