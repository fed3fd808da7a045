// Drives the explorer in headless Chromium. MEXER and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const program = process.env.MEXER ?? "../../target/debug/mexer";
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

async function explore(context, game, width = 1280) {
  const server = spawn(program, ["serve", ...game.split(" "), "--port", "0", "--json"]);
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
  await page.goto(url);
  return page;
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

test("steps through positions, each with a URL", async (context) => {
  const page = await explore(context, "tictactoe");
  await shows(page, "#verdict", "draw");
  await page.locator("td").nth(0).click();
  await shows(page, "td", "X");
  await page.locator("td").nth(1).click();
  await shows(page, "#verdict", "win in 5");
  await page.reload();
  await shows(page, "#moves button", "★ win in 5");
  await page.keyboard.press("b");
  await shows(page, "#verdict", "loss in 4");
  await page.keyboard.press("[");
  await shows(page, "#verdict", "win in 5");
  await page.goBack();
  await shows(page, "#verdict", "loss in 4");
});

test("marks a mistake in place, and keeps the rules' text as text", async (context) => {
  const page = await explore(context, "nim");
  await shows(page, "#verdict", "win");
  await page.fill("#rules", "state pile = 4\nmove take if pile: pile = piel - 1");
  await shows(page, "#mistakes", "did you mean `pile`");
  await shows(page, "#highlighted .wrong", "piel");
  await page.fill("#rules", 'state n = 4\nmove take if n: n -= 1\nshow:\n    print("<img src=x>")');
  await shows(page, "#views", "<img src=x>");
  assert.equal(await page.locator("#views img").count(), 0);
});

test("opens a cell of the map, by mouse and by keyboard", async (context) => {
  const page = await explore(context, "wythoff a=0..9 b=0..9");
  await page.locator("#cells").press("ArrowRight");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await shows(page, "#verdict", "loss");
  assert.equal(await page.inputValue("#settings"), "a=1 b=2");
  await page.locator("#cells").click({ position: { x: 60, y: 10 } });
  await shows(page, "#verdict", "win");
  assert.equal(await page.inputValue("#settings"), "a=0 b=9");
});

test("jumps to a counterexample", async (context) => {
  const page = await explore(context, "nim piles=2,3,3");
  await shows(page, "#verdict", "win");
  await page.fill("#claim", "win = sum(piles) % 2 == 1");
  await page.press("#claim", "Enter");
  await page.getByText("Go to the counterexample").click();
  await shows(page, "#verdict", "win in 1");
  assert.equal(await page.inputValue("#settings"), "piles=[0, 0, 2]");
});

test("a slow solve can be cancelled, and blocks nothing on a narrow screen", async (context) => {
  const page = await explore(context, "connect4 width=8 height=7", 360);
  await shows(page, "#solve-status", "Solving");
  await page.locator("#moves button").first().click();
  await shows(page, "#trail", "drop(0)");
  await page.locator("#solve-status").getByText("Cancel").click();
  await shows(page, "#solve-status", "Cancelled");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
