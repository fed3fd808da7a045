// Stepping, editing and the map.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, command, explore, rulesOf, shows, submit, write } from "./support.js";

test("steps through positions, each with a URL", async (context) => {
  const page = await explore(context, "tictactoe");
  await shows(page, "#verdict", "draw");
  await click(page, 0);
  await shows(page, ".scene", "X");
  await click(page, 1);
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
  await write(page, "state pile = 4\nmove take if pile: pile = piel - 1");
  await shows(page, "#mistakes", "did you mean `pile`");
  await shows(page, ".cm-lintRange-error", "piel");
  await write(page, 'state n = 4\nmove take if n: n -= 1\nshow:\n    print("<img src=x>")');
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

test("a link of release 1 opens", async (context) => {
  const page = await explore(context, "nim");
  const rules = "state+n+=+4%0Amove+take(t+in+1..min(2,+n))%3A+n+-=+t";
  await page.goto(`${page.url()}#start=n=8&moves=take(1)&sweep=n=0..9&measure=distance&rules=${rules}`);
  await shows(page, "#verdict", "win in 5");
  await shows(page, "#legend", "loss in");
  assert.match(await rulesOf(page), /^state n = 4\n/);
});

test("typed text outlives a reload, Back, Revert and a link", async (context) => {
  const page = await explore(context, "nim");
  const [home, broken] = [page.url(), "state n = (\nhalf a thought"];
  await page.locator("#moves button").first().click();
  await page.fill("#claim", "win = unfinished");
  await write(page, broken);
  await page.reload();
  await shows(page, "#mistakes", "1:");
  assert.equal(await rulesOf(page), broken);
  assert.equal(await page.inputValue("#claim"), "win = unfinished");
  await write(page, `${broken}!`);
  await page.goBack();
  await page.waitForURL((url) => !url.hash.includes("moves"));
  assert.equal(await rulesOf(page), `${broken}!`);

  await page.click("#revert");
  await shows(page, "#verdict", "win");
  await page.locator("#drafts .open").click();
  assert.equal(await rulesOf(page), `${broken}!`);
  await page.goto(`${home}#rules=state+n=0%0Amove+m+if+n:+n-=1`);
  await shows(page, "#verdict", "second player wins");
  await page.locator("#drafts .open").click();
  assert.equal(await rulesOf(page), `${broken}!`);
});

const STICKS = "state pile = 21\nmove take(t in 1..min(3, pile)): pile -= t\n";

test("a tab and its copy keep a draft each", async (context) => {
  const page = await explore(context, "nim");
  await write(page, STICKS);
  const [copy] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open(location.href))]);
  await shows(copy, "#verdict", "win");
  await write(page, `${STICKS}# one`);
  await write(copy, `${STICKS}# two`);
  await copy.reload();
  await copy.locator("#drafts .open").click();
  assert.equal(await rulesOf(copy), `${STICKS}# one`);
});

test("a bare URL keeps what is typed, and a link brings its own rules", async (context) => {
  const page = await explore(context, "takeaway");
  const home = page.url();
  await write(page, STICKS);
  await page.fill("#claim", "win = half");
  await page.goto(`${home}?game=nim`);
  await page.goto(home);
  await shows(page, "#verdict", "win");
  assert.deepEqual([await rulesOf(page), await page.inputValue("#claim")], [STICKS, "win = half"]);
  await page.goto(`${home}#start=pile=13`);
  await shows(page, "#verdict strong", "loss");
  await page.locator("#drafts .open").click();
  assert.equal(await rulesOf(page), STICKS);
});

test("moves outlive an edit that passes, and a map says that it is not of a sum", async (context) => {
  const page = await explore(context, "nim");
  await write(page, STICKS);
  await page.locator("#moves button", { hasText: "take(2)" }).click();
  await shows(page, "#trail", "take(2)");
  await write(page, STICKS.replace("take", "tak"));
  await page.locator("#refusal .problem").waitFor();
  await write(page, STICKS);
  await shows(page, "#trail", "take(2)");

  await write(page, `impartial\n${STICKS}`);
  await page.fill("#settings", "pile=5 --plus pile=1");
  await submit(page, "#sweep", "pile=0..12");
  await shows(page, "#legend", "not of the sum");
});

test("a cell's start can be read from the labels, whatever the step", async (context) => {
  const page = await explore(context, "takeaway pile=range(5,500,5)");
  await shows(page, "#legend", "From ");
  const labels = await page.evaluate(() => window.labels);
  const rows = labels.filter(({ align }) => align === "right");
  const columns = labels.filter(({ text }) => text.startsWith("+"));
  const outcomes = new Map(command("tabulate takeaway pile=range(5,500,5)").rows.map((it) => [it.at.pile, it.outcome]));
  assert.ok(rows.length > 2 && columns.length > 2);
  for (const row of rows.slice(0, 3)) {
    for (const column of columns) {
      const pile = Number(row.text) + Number(column.text);
      await page.locator("#cells").hover({ position: { x: column.x, y: row.y } });
      assert.equal(await page.textContent("#cell"), `pile=${pile} ${outcomes.get(pile)}`);
    }
  }
});

test("each cell of an uneven sweep bears its start", async (context) => {
  const page = await explore(context, "takeaway");
  await submit(page, "#sweep", "pile=[n * n for n in 1..12]");
  await shows(page, "#legend", "From ");
  const labels = await page.evaluate(() => window.labels.filter(({ text }) => text !== "pile"));
  assert.equal(labels.length, 12);
  for (const { text, x, y } of labels) {
    await page.locator("#cells").hover({ position: { x, y } });
    assert.equal(await page.textContent("#cell"), `pile=${text} ${["1", "144"].includes(text) ? "loss" : "win"}`);
  }
});
