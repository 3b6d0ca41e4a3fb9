import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { command, launch, ROOT, run, scratch, serveDemo, signatures, write } from "./support.js";

const [browser, server] = await Promise.all([launch(), serveDemo()]);
after(() => Promise.all([browser.close(), server.close()]));
const [own, stranger] = [signatures(1), signatures(2)];
const NOTE = '<img src="x" onerror="alert(1)">\n  é 中';
const PASSWORD = "correct horse";
const DESK = { width: 1100, height: 800 };
const PHONE = { width: 360, height: 700 };

/** A page that has loaded, with every request and error since then. */
async function visit(options = {}) {
  const page = await (await browser.newContext({ viewport: DESK, ...options })).newPage();
  page.setDefaultTimeout(120_000);
  const mishaps = [];
  await page.goto(server.url);
  await page.locator("#tools").waitFor();
  page.on("pageerror", (error) => mishaps.push(error));
  page.on("request", (request) => request.url().startsWith("http") && mishaps.push(request.url()));
  return { page, mishaps };
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const stored = (page) => page.evaluate(() => ({ ...localStorage }));
const outcome = (page) => page.locator("#note:visible, #code:visible, [role=alert]:visible").textContent();

async function lock(page, samples, note) {
  for (const strokes of samples) {
    await write(page, strokes);
    await press(page, "Keep this one");
  }
  for (const id of ["#new-password", "#again"]) await page.fill(id, PASSWORD);
  await page.fill("#text", note);
  await press(page, "Lock the note");
}

async function open(page, strokes, password = PASSWORD) {
  if (strokes) await write(page, strokes, "touch");
  await page.fill("#password", password);
  await press(page, "Open the note");
  return outcome(page);
}

test("a note is locked, and opens for its writer alone", async (t) => {
  const { page, mishaps } = await visit();
  await lock(page, own.slice(0, 8), NOTE);
  const code = await outcome(page);
  assert.match(await page.textContent("#estimate"), /about \d+ \w+ guesses/);
  const saved = await stored(page);
  assert.deepEqual(Object.keys(JSON.parse(saved["bkg-note"])), ["template", "iv", "note"]);

  await t.test("with no request, and by its recovery code", async () => {
    await press(page, "I have written it down");
    assert.equal(await open(page, own[8]), NOTE);
    await press(page, "Lock it again");
    assert.ok(!(await page.content()).includes("onerror"));
    await page.getByText("Use the recovery code instead").press("Enter");
    for (const [typed, shown] of [
      ["0".repeat(64), "That is not this note's recovery code."],
      [code.toUpperCase(), NOTE],
    ]) {
      await page.fill("#recovery", typed);
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.locator("main").getByText(shown).waitFor();
    }
    assert.deepEqual(mishaps, []);
  });

  await t.test("after a reload, on a phone that is turned before the last stroke is read", async () => {
    await page.setViewportSize(PHONE);
    await page.reload();
    await write(page, own[9], "touch");
    await page.setViewportSize({ width: PHONE.height, height: PHONE.width });
    assert.equal(await open(page, undefined), NOTE);
  });

  await t.test("and not for another writer or a wrong password, though the try is kept", async () => {
    await page.reload();
    assert.match(await open(page, stranger[0]), /did not open/);
    await page.reload();
    assert.match(await open(page, own[8], "wrong"), /did not open/);
    assert.equal(await open(page, stranger[0]), NOTE);
  });

  await t.test("and is replaced only after a yes", async () => {
    const download = page.waitForEvent("download");
    await press(page, "Export");
    const exported = await (await download).path();
    await press(page, "Lock a new note");
    const declined = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await lock(page, stranger.slice(0, 4), "another");
    await declined;
    assert.match(await outcome(page), /not saved/);
    assert.deepEqual(await stored(page), saved);
    page.on("dialog", (dialog) => dialog.accept());
    await press(page, "Lock the note");
    await press(page, "I have written it down");
    assert.notDeepEqual(await stored(page), saved);
    await page.setInputFiles("#file", { name: "a.json", mimeType: "text/plain", buffer: Buffer.from("{}") });
    assert.match(await outcome(page), /not a note/);
    await page.setInputFiles("#file", exported);
    await page.waitForFunction((text) => localStorage["bkg-note"] === text, saved["bkg-note"]);
  });

  await t.test("and its template opens in the command and in Python, as theirs do here", async () => {
    const python = (program) =>
      run(process.env.BKG_PYTHON ?? `${ROOT}/target/python/bin/python`, ["-c", `import bkg; ${program}`]);
    const pad = (strokes) => strokes.map((points) => ({ points: points.map(([x, y, time]) => ({ x, y, time })) }));
    for (const [index, strokes] of own.entries())
      fs.writeFileSync(`${scratch}/${index}.json`, JSON.stringify(pad(strokes)));
    fs.writeFileSync(`${scratch}/password`, PASSWORD);
    fs.writeFileSync(`${scratch}/web.bkg`, Buffer.from(JSON.parse(saved["bkg-note"]).template, "hex"));
    const key = code.replaceAll(" ", "");
    assert.equal(command("keygen web.bkg 8.json --password-file password"), key);
    assert.equal(python(`print(bkg.key_gen("web.bkg", "8.json", password="${PASSWORD}").hex())`), key);

    const files = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => `${index}.json`);
    const keys = {
      "command.bkg": command(`enroll -o command.bkg ${files.join(" ")} --password-file password`),
      "python.bkg": python(
        `e = bkg.enroll(${JSON.stringify(files)}, password="${PASSWORD}"); open("python.bkg", "wb").write(e.template); print(e.key.hex())`,
      ),
    };
    for (const [file, expected] of Object.entries(keys)) {
      const keyGen = async ([template, sample, password]) => {
        const bkg = await import("./vendor/bkg/index.js");
        return [...(await bkg.keyGen(new Uint8Array(template), [sample], { password })).key];
      };
      const found = await page.evaluate(keyGen, [[...fs.readFileSync(`${scratch}/${file}`)], pad(own[8]), PASSWORD]);
      assert.equal(Buffer.from(found).toString("hex"), expected);
    }
  });
});

test("a mouse, a finger and a stylus each write, a sample is undone, and lines are refused in words", async () => {
  const { page, mishaps } = await visit({ viewport: PHONE, hasTouch: true });
  const input = await page.context().newCDPSession(page);
  for (const device of ["mouse", "touch", "pen", "mouse"]) {
    const box = await page.locator("#lock-pad").boundingBox();
    for (let step = 0; step <= 20; step++) {
      const [x, y, phase] = [box.x + 20 + 12 * step, box.y + 30 + 4 * step, Math.sign(step) + Number(step === 20)];
      if (device === "touch") {
        const type = ["touchStart", "touchMove", "touchEnd"][phase];
        await input.send("Input.dispatchTouchEvent", { type, touchPoints: phase < 2 ? [{ x, y }] : [] });
      } else {
        const type = ["mousePressed", "mouseMoved", "mouseReleased"][phase];
        await input.send("Input.dispatchMouseEvent", {
          type,
          x,
          y,
          button: "left",
          buttons: Number(phase < 2),
          pointerType: device,
        });
      }
    }
    await press(page, "Keep this one");
  }
  await press(page, "Undo the last");
  assert.equal(await page.locator("#samples img").count(), 3);
  await write(page, own[0]);
  await lock(page, [], "a note");
  assert.match(await outcome(page), /still writing/);
  await press(page, "Clear");
  await press(page, "Lock the note");
  assert.match(await outcome(page), /not locked: this is a simple figure/);
  assert.deepEqual([await stored(page), mishaps], [{}, []]);

  const other = await page.context().newPage();
  await other.goto(server.url);
  await other.evaluate(() => localStorage.setItem("bkg-note", "{}"));
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Back to the saved note");
  await press(page, "Remove sample 2");
  assert.equal(await page.locator("#samples img").count(), 2);
});
