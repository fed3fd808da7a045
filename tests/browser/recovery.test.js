// The page goes on, and tells the truth, whatever is pressed and whenever.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { click, command, explore, rulesOf, serve, shows, submit, write } from "./support.js";

const STICKS = "param most = 3\nstate pile = 21\nmove take(t in 1..min(most, pile)): pile -= t\n";

/** Holds back the questions of one kind, until the function that it gives is called. */
async function holdBack(page, kind) {
  let release;
  const released = new Promise((wake) => (release = wake));
  await page.route("**/ask", async (route) => {
    if (route.request().postDataJSON().ask === kind) await released;
    await route.continue().catch(() => {});
  });
  return release;
}

test("each new game starts afresh, and drafts are named, opened and deleted", async (context) => {
  const page = await explore(context, "");
  await page.getByText("A new game").click();
  await shows(page, "#verdict", "win");
  const blank = await rulesOf(page);
  await write(page, STICKS);
  await page.fill("#draft-name", "Sticks");
  await page.click("#games");
  await page.getByText("A new game").click();
  await shows(page, "#verdict", "win");
  assert.equal(await rulesOf(page), blank);
  await write(page, `# Twigs\n${STICKS}`);
  await page.click("#games");
  await page.getByText("Sticks").click();
  await shows(page, "#drafts", "Twigs");
  assert.equal(await rulesOf(page), STICKS);
  page.once("dialog", (dialog) => dialog.accept());
  await page.locator("#drafts").getByText("Delete").click();
  await page.click("#games");
  await shows(page, "#all-drafts", "Sticks");
  assert.equal(await page.locator("#all-drafts li").count(), 1);
});

test("a result goes when its question changes", async (context) => {
  const page = await explore(context, "nim");
  await write(page, STICKS);
  await page.fill("#claim", "win = pile % 4 != 0");
  await page.click("#prove");
  await shows(page, "#findings .proved", "proved");
  await page.fill("#claim", "win = pile % 5 != 0");
  assert.equal(await page.locator("#findings li").count(), 0);
  await page.click("#guess");
  await shows(page, "#guesses", "% 4");
  await submit(page, "#settings", "most=4");
  assert.equal(await page.locator("#guesses li").count(), 0);
});

test("Hint and Cancel do not stop mexer from replying", async (context) => {
  const page = await explore(context, "tictactoe");
  await page.selectOption("#side", "first");
  const release = await holdBack(page, "advice");
  await click(page, 4);
  await page.locator("#solve-status").getByText("Cancel").click();
  await shows(page, "#remark", "mexer played place(0). It had not finished");
  await click(page, 8);
  await shows(page, "#solve-status", "Thinking");
  await page.click("#best");
  release();
  await shows(page, "#remark", /mexer played .* From the engine/);
});

test("a move that is typed on mexer's turn is ignored, and the winner is addressed", async (context) => {
  const page = await explore(context, "nim piles=200,300");
  await page.selectOption("#side", "first");
  await shows(page, "#verdict", "Your move.");
  const release = await holdBack(page, "advice");
  await submit(page, "#move", "take(0, 1)");
  await shows(page, "#verdict", "mexer is to move");
  await submit(page, "#move", "take(0, 1)");
  release();
  await shows(page, "#remark", "mexer played take(1, 101)");
  await submit(page, "#settings", "piles=2");
  await click(page, "0,2");
  await shows(page, "#verdict", "You win after 1 move.");
});

test("a proved theory gives distances at any size", async (context) => {
  const page = await explore(context, "nim");
  await write(page, `${STICKS}theory t:\n    claim win = pile % 4 != 0\n    claim distance = pile // 4 * 2 + (pile % 4 != 0)\n`);
  await submit(page, "#settings", "pile=10**18 + 1");
  await page.getByText("Find distances").click();
  await shows(page, "#verdict strong", "win in 500000000000000001");
  await shows(page, "#moves button", "★ win in 500000000000000001");
});

test("quick presses of Best all count", async (context) => {
  const page = await explore(context, "tictactoe");
  await shows(page, "#verdict", "draw");
  await page.evaluate(() => Array.from({ length: 50 }, () => document.getElementById("best").click()));
  await shows(page, "#verdict", "It is a draw after 9 moves.");
});

test("best moves come first, however late they are in the order", async (context) => {
  const page = await explore(context, "nim piles=200,300");
  await shows(page, "#moves button:first-child", `${command("solve nim piles=200,300").best_move}★ win`);
});

test("it tries again after a cancel, and after the server restarts", async (context) => {
  const first = await serve(context, "nim");
  const page = await explore(context, first);
  await shows(page, "#verdict", "win");
  const release = await holdBack(page, "values");
  await submit(page, "#settings", "piles=4,4");
  await page.locator("#solve-status").getByText("Cancel").click();
  release();
  await submit(page, "#settings", "piles=4,4");
  await shows(page, "#verdict strong", "loss");

  first.server.kill();
  await once(first.server, "exit");
  await submit(page, "#settings", "piles=4,5");
  await shows(page, "#position-status", "does not answer");
  await serve(context, "nim", new URL(first.url).port);
  await shows(page, "#verdict strong", "win");
});

test("an error in the map keeps its message", async (context) => {
  const page = await explore(context, "nim");
  await write(page, "state n = 3\nmove m if n:\n    n -= 1 + 0 // (n - 9)");
  await submit(page, "#sweep", "n=0..12");
  await shows(page, "#map-status", "zero");
  await submit(page, "#settings", "n=4");
  await shows(page, "#verdict strong", "loss");
  await shows(page, "#map-status", /Line 3: .*zero/);
});

test("advice suits the page, and finished components are left out", async (context) => {
  const page = await explore(context, "kayles pins=5");
  await click(page, 0, 0);
  await shows(page, "#trail", "bowl(1, 0)");
  await shows(page, "#views figcaption", "1:");
  assert.equal(await page.locator("#views figure").count(), 1);
  await write(page, STICKS);
  await submit(page, "#settings", "pile=1..9");
  await shows(page, "#position-status", "Sweep box");
  await submit(page, "#settings", "pile=9");
  await page.click("#prove");
  await shows(page, "#check-status", "type a claim");
  assert.ok(await page.locator("#partisan").isHidden());
});
