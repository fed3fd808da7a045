// Games of each kind played to their end, against what the command says.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, command, explore, shows, submit, write } from "./support.js";

const signed = (score) => (score > 0 ? `+${score}` : String(score));
const entry = (page, term) => page.locator("dl div", { has: page.getByText(term, { exact: true }) }).locator("dd");

/** Presses Best until the game is over, and gives the moves. */
async function playOut(page, atEach = async () => {}) {
  for (let count = 0; ; count++) {
    await page.locator("#verdict :is(.ending, strong)").waitFor();
    if (await page.locator("#verdict .ending").count()) return (await page.locator("#trail button").allTextContents()).slice(1);
    await atEach();
    await page.click("#best");
    await page.locator("#trail button").nth(count + 1).waitFor();
  }
}

for (const game of ["kalah", "kalah seeds=3 player=1", "triangle-walk"]) {
  test(`the totals of ${game} come to the promised score`, async (context) => {
    const { score, line } = command(`solve ${game} --line`);
    const total = `${signed(score)} for the ${game.includes("player=1") ? "second" : "first"} player`;
    const page = await explore(context, game);
    const check = async () => assert.equal(await entry(page, "Total with best play").textContent(), total);
    assert.deepEqual(await playOut(page, check), line);
    await shows(page, "#verdict", `The final score is ${total}.`);
    const [first, second, last = 0] = (await page.locator("#tally dd").allTextContents()).map((it) => parseInt(it, 10));
    assert.equal((game.includes("player=1") ? second - first : first - second) + last, score);
  });
}

test("the costs of a crossing come to the promised one", async (context) => {
  const { cost } = command("solve bridge");
  const page = await explore(context, "bridge");
  await playOut(page, async () => {
    const [spent, rest, total] = (await page.locator("#tally dd").allTextContents()).map(Number);
    assert.deepEqual([spent + rest, total], [cost, cost]);
  });
  await shows(page, "#verdict", `The total cost is ${cost}.`);
});

test("a puzzle is solved in as many moves as the command needs", async (context) => {
  const game = "../games/jugs.game";
  const { distance } = command(`solve ${game} --distance`);
  const page = await explore(context, game);
  await playOut(page, () => shows(page, "#verdict", "win in"));
  await shows(page, "#verdict", `Solved in ${distance} moves.`);
});

test("a sum has the command's Grundy value and winner", async (context) => {
  const { grundy, outcome, best_move } = command("solve kayles --sum pins=5,7,2");
  const page = await explore(context, "kayles");
  await submit(page, "#settings", "--sum pins=5,7,2");
  await shows(page, "#views", "2:");
  await shows(page, "#verdict", new RegExp(`Grundy (value )?${grundy}`));
  assert.equal((await playOut(page))[0], best_move);
  await shows(page, "#verdict", `The ${outcome === "win" ? "first" : "second"} player wins`);
});

test("plays the engine as either side, with a hint and an undo, on a phone", async (context) => {
  const page = await explore(context, "tictactoe", 375);
  await page.selectOption("#side", "second");
  await shows(page, "#remark", "mexer played place(0). From the engine.");
  await shows(page, "#verdict", "Your move.");
  await page.click("#best");
  await shows(page, "#remark", `Hint: ${command("solve tictactoe --after 0").best_move}`);
  await click(page, 1);
  await page.locator("#trail button").nth(3).waitFor();
  assert.equal(await page.locator("#moves .valued").count(), 0);
  await page.click("#back");
  await shows(page, "#trail [aria-current]", "place(0)");
  await page.selectOption("#side", "first");
  await shows(page, "#remark", "mexer played place(4)");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
});

test("clicks on a board tell the move, in their order", async (context) => {
  const cases = [
    ["connect4 width=4 height=4", [2], "drop(2)"],
    ["domineering rows=3 cols=3", ["2,1", "1,1"], "place(1, 1)"],
    ["amazons", ["0,0", "0,1", "0,0"], "go([0, 0], [0, 1], [0, 0])"],
    ["amazons", ["0,0", "0,2", "0,1"], "go([0, 0], [0, 2], [0, 1])"],
    ["bridge", [1, 0], "cross(0, 1)"],
    ["bridge", [2, 2], "cross(2, 2)"],
    ["hackenbush", [3], "cut(3)"],
    ["nim piles=200,300", ["1,5"], "take(1, 5)"],
  ];
  for (const [game, names, move] of cases) {
    const page = await explore(context, game);
    await click(page, ...names);
    await shows(page, "#trail [aria-current]", move);
  }
});

test("a grid is a board even without a view", async (context) => {
  const page = await explore(context, "nim");
  await write(page, "state b = [[0, 0], [0, 0]]\nmove put(r in 0..1, c in 0..1) if not b[r][c]: b[r][c] = 1 + player");
  await click(page, "0 1 0");
  await shows(page, "#trail [aria-current]", "put(1, 0)");
});

test("each side's dominoes, pits and store keep their colour and place", async (context) => {
  let page = await explore(context, "domineering rows=3 cols=3");
  await click(page, "0,0", "1,0");
  await shows(page, "#trail", "place(0, 0)");
  await click(page, "2,1", "2,2");
  await page.locator('[data-name="2,2"] .second').waitFor();
  assert.equal(await page.locator(".scene .first").count(), 2);

  page = await explore(context, "kalah");
  const place = () => page.locator('[data-name="0,2"] .body').getAttribute("y");
  const before = await place();
  await click(page, "0,2");
  await shows(page, '[data-name="store"].on-first', "1");
  assert.equal(await place(), before);
});

test("dice have odds, are thrown, and stay as they fell", async (context) => {
  const page = await explore(context, "pig goal=10");
  await shows(page, "#moves .odds", "6: 1/6");
  await click(page, "throw");
  await shows(page, "#trail [aria-current]", /^throw=[1-6]$/);
  const fallen = await page.textContent("#trail [aria-current]");
  await shows(page, "#remark", `Drawn: ${fallen.at(-1)}`);
  await page.reload();
  await shows(page, "#trail [aria-current]", fallen);
  assert.ok(await page.locator("#partisan").isHidden());
});

test("gives the command's partisan value, with a thermograph", async (context) => {
  const { value, temperature, mean } = command("solve domineering rows=3 cols=2 --value");
  const page = await explore(context, "domineering rows=3 cols=2");
  await page.click("#partisan summary");
  await shows(page, "#canonical svg", `t = ${temperature}`);
  assert.equal(await entry(page, "Value").textContent(), value);
  assert.equal(await entry(page, "Mean").textContent(), mean);
});
