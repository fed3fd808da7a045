// Drives the explorer in headless browsers. MEXER, CHROMIUM and FIREFOX name the programs.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { chromium } from "playwright-core";

const program = process.env.MEXER ?? "../../target/debug/mexer";
export const pathOf = (variable, name) => process.env[variable] ?? execSync(`command -v ${name}`).toString().trim();
let browser;
after(async () => (await browser)?.close());

export async function serve(context, game, port = 0) {
  const server = spawn(program, ["serve", ...game.split(" ").filter(Boolean), "--port", port, "--json"]);
  context.after(() => server.kill());
  return { server, ...JSON.parse(await once(server.stdout, "data")) };
}

/** `game` is the words after `mexer serve`, or a server that runs already. */
export async function explore(context, game, width = 1280) {
  const { url } = game.url ? game : await serve(context, game);
  browser ??= chromium.launch({ executablePath: pathOf("CHROMIUM", "chromium"), args: ["--disable-gpu", "--disable-quic"] });
  const page = await (await browser).newPage({ viewport: { width, height: 900 } });
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(20_000);
  await page.addInitScript(recordLabels);
  await page.goto(url);
  return page;
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
export const write = (page, rules) => page.fill(".cm-content", rules);
export const rulesOf = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

/** Clicks the things on the board that have these names. */
export async function click(page, ...names) {
  await page.locator("#state[aria-busy=false]").waitFor();
  for (const name of names) await page.locator(`[data-name="${name}"]`).first().click();
}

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
