// The editor, by its keys, in Chromium and in Firefox. Playwright drives only a Firefox of its own making.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { pathOf, serve } from "./support.js";

const BROWSERS = {
  chrome: { executablePath: pathOf("CHROMIUM", "chromium"), args: ["--no-sandbox", "--disable-gpu", "--disable-quic"] },
  firefox: { executablePath: pathOf("FIREFOX", "firefox-esr") },
};
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

for (const [name, options] of Object.entries(BROWSERS)) {
  test(`the editor in ${name}`, async (context) => {
    const [{ url }, browser] = [await serve(context, "nim"), await puppeteer.launch({ browser: name, ...options })];
    context.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(url);
    const { keyboard } = page;
    const inEditor = (selector) => page.waitForSelector(`#editor >>> ${selector}`);
    const rules = () => page.$$eval("#editor >>> .cm-line", (lines) => lines.map((it) => it.textContent).join("\n"));
    const chord = async (modifier, key) => {
      await keyboard.down(modifier);
      await keyboard.press(key);
      await keyboard.up(modifier);
    };
    const startWith = async (text) => {
      await (await inEditor(".cm-content")).focus();
      await chord("Control", "a");
      await keyboard.press("Backspace");
      await keyboard.type(text);
    };

    await context.test("indents as Python's editors do", async () => {
      await startWith("move m(t in [1, 2]):\nif t > n:\nskip\nn -= t\nif n:\nagain\nelse:\npass");
      assert.equal(await rules(), "move m(t in [1, 2]):\n    if t > n:\n        skip\n    n -= t\n    if n:\n        again\n    else:\n        pass");
    });

    await context.test("indents a block, and toggles its comments", async () => {
      await startWith("1\n2");
      await chord("Control", "a");
      await keyboard.press("Tab");
      assert.equal(await rules(), "    1\n    2");
      await chord("Control", "/");
      assert.equal(await rules(), "    # 1\n    # 2");
      await chord("Control", "/");
      await chord("Shift", "Tab");
      assert.equal(await rules(), "1\n2");
    });

    await context.test("completes names and built-ins", async () => {
      await startWith("state stones = 4\nconst A = popc");
      for (const [wanted, next] of [["popcount", "(sto"], ["stones", ""]]) {
        await inEditor(`.cm-completionLabel::-p-text(${wanted})`);
        // Keys that come just as the list opens are not taken for a choice.
        await pause(300);
        await keyboard.press("Tab");
        await keyboard.type(next);
      }
      assert.equal(await rules(), "state stones = 4\nconst A = popcount(stones)");
    });

    await context.test("underlines a mistake in place", async () => {
      await startWith("state pile = 4\nmove m: pile = len('🎲') + piel ");
      await inEditor(".cm-lintRange-error::-p-text(piel)");
      assert.equal(await page.$eval("#editor >>> .cm-lintRange-error", (it) => it.textContent), "piel");
    });

    await context.test("undoes a run of typing, and only in the box that has the keys", async () => {
      await page.type("#claim", "win = 1");
      await startWith("state n = 1");
      await pause(700);
      await keyboard.type("234567");
      await chord("Control", "z");
      assert.equal(await rules(), "state n = 1");
      await page.focus("#sweep");
      for (let count = 0; count < 3; count++) await chord("Control", "z");
      assert.deepEqual([await rules(), await page.$eval("#claim", (it) => it.value)], ["state n = 1", "win = 1"]);
    });

    await context.test("is left by Escape and then Tab", async () => {
      await startWith("state n = po");
      await inEditor(".cm-completionLabel");
      await keyboard.press("Escape");
      await keyboard.press("Tab");
      assert.notEqual(await page.evaluate(() => document.activeElement.id), "editor");
      assert.equal(await rules(), "state n = po");
    });
  });
}
