// From the gallery to a theorem.

import assert from "node:assert/strict";
import { test } from "node:test";
import { command, explore, rulesOf, shows, submit, write } from "./support.js";

const RULES = `param most = 3
state pile = 21
move take(t in 1..min(most, pile)): pile -= t
theory fours:
    check pile in 0..40
    claim win = pile % 4 != 0
`;

test("a new game's pattern is guessed, added, proved, and then answers", async (context) => {
  const page = await explore(context, "");
  await page.getByText("A new game").waitFor();
  assert.equal(await page.locator("#gallery a").count(), command("games").games.length + 1);
  await page.getByText("A new game").click();
  await shows(page, "#verdict", "From the engine.");
  await page.click("#guess");
  await shows(page, "#guesses", "7");
  await page.getByText("Add to the rules").first().click();
  assert.match(await rulesOf(page), /\ntheory /);
  await submit(page, "#settings", "pile=10**18 + 1");
  await shows(page, "#verdict", "which is proved");
  await page.getByText("Prove it").click();
  await shows(page, "#findings .proved", "proved for");
  // The losses of the subtraction game {1, 3, 4} are 0 and 2 modulo 7.
  await shows(page, "#verdict strong", "loss");
});

test("a check uses the params on the page, submitted or not", async (context) => {
  const page = await explore(context, "nim");
  await write(page, RULES);
  await page.getByText("Check", { exact: true }).click();
  await shows(page, "#findings .holds", "holds on");
  await page.fill("#settings", "most=4 pile=30");
  await page.getByText("Check", { exact: true }).click();
  await shows(page, "#findings .refuted", "most=4 pile=4");
});

test("a proof's counterexample opens as a position", async (context) => {
  const page = await explore(context, "nim");
  await write(page, RULES);
  await page.fill("#claim", "win = pile % 4 != 0 or pile == 10**12");
  await page.click("#prove");
  await page.getByText("Go to the counterexample").click();
  await shows(page, "#views", "1000000000000");
  await shows(page, "#verdict strong", "loss");
});

test("a counterexample leaves the sweep as it was", async (context) => {
  const page = await explore(context, "takeaway k=2 pile=1..40");
  await page.fill("#claim", "win = pile % 3 != 0");
  await page.getByText("Check", { exact: true }).click();
  await page.getByText("Go to the counterexample").click();
  assert.match(await page.inputValue("#settings"), /cap=0/);
  await page.reload();
  await shows(page, "#legend", "With k=2.");
  // It would hold if the counterexample's cap were kept.
  await submit(page, "#claim", "win = cap > 0");
  await shows(page, "#findings .refuted", "pile=2 cap=1");
});

test("a guess says where it holds, and adding it can be undone", async (context) => {
  const page = await explore(context, "nim");
  const rules = RULES.replace(/theory.*/s, "");
  await write(page, rules);
  await submit(page, "#sweep", "pile=0..30");
  await page.click("#guess");
  await shows(page, "#guesses", "most == 3");
  await page.getByText("Add to the rules").first().click();
  await page.press(".cm-content", "Control+z");
  assert.equal(await rulesOf(page), rules);
});

test("a theorem that mexer finds can be added, and a checked theory assumed", async (context) => {
  const page = await explore(context, "nim");
  await write(page, "state piles = [10**18, 5]\nmove take(i in range(len(piles)), t in 1..piles[i]): piles[i] -= t");
  await page.locator(".theorem").getByText("Add to the rules").click();
  await shows(page, "#verdict", "theory `components`, which is proved");

  await write(page, RULES.replace("% 4 != 0", "* pile % 8 != 0"));
  await page.getByText("Check", { exact: true }).click();
  await page.getByText("Assume it").click();
  await submit(page, "#settings", "pile=10**18");
  await shows(page, "#verdict", "theory `fours`, which is assumed");
});
