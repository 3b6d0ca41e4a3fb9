// Someone who uses the example page.

import fs from "node:fs";
import { scratch, write } from "./support.js";

export const PASSWORD = "correct horse";
export const PHONE = { width: 360, height: 700 };

export class Visitor {
  /** Every request and error since the page loaded. */
  mishaps = [];
  /** Every question that the page has asked, and the answer to the next. */
  questions = [];
  agrees = false;

  static async arrive(browser, url, viewport = { width: 1100, height: 800 }) {
    const visitor = new Visitor();
    const page = await (await browser.createBrowserContext()).newPage();
    visitor.page = page;
    page.setDefaultTimeout(60_000);
    await page.setViewport(viewport);
    await page.evaluateOnNewDocument(() => {
      navigator.storage.persist = async () => Object.assign(globalThis, { askedToLast: true });
      HTMLAnchorElement.prototype.click = function () {
        globalThis.exported = this.href;
      };
      const create = URL.createObjectURL;
      globalThis.blobs = new Map();
      URL.createObjectURL = (blob) => [...blobs.set(create(blob), blob).keys()].at(-1);
    });
    await visitor.load(url);
    page.on("pageerror", (error) => visitor.mishaps.push(error));
    page.on("request", (request) => request.url().startsWith("http") && visitor.mishaps.push(request.url()));
    page.on("dialog", (dialog) => {
      visitor.questions.push(dialog.message());
      return visitor.agrees ? dialog.accept() : dialog.dismiss();
    });
    return visitor;
  }

  async load(url = this.page.url()) {
    await this.page.goto(url);
    await this.page.waitForSelector("#tools", { visible: true });
  }

  /** Presses the button or summary that is in view with this name, so many times at once. */
  async press(name, count = 1) {
    const find = (name) =>
      [...document.querySelectorAll("button, summary")].find(
        (own) => (own.ariaLabel ?? own.textContent) === name && own.checkVisibility(),
      );
    const button = await this.page.waitForFunction(find, { polling: 20 }, name);
    await button.evaluate((own) => own.scrollIntoView({ block: "center" }));
    await button.click({ count });
  }

  fill(values) {
    const fill = (values) => {
      for (const [id, value] of Object.entries(values)) document.getElementById(id).value = value;
    };
    return this.page.evaluate(fill, values);
  }

  /** The problem, the code or the note, whichever shows first. */
  async outcome() {
    const shown = () => ["problem", "code", "note"].map((id) => document.getElementById(id).textContent).find(Boolean);
    return (await this.page.waitForFunction(shown, { polling: 50 })).jsonValue();
  }

  async news() {
    const news = () => document.getElementById("news").textContent || document.getElementById("problem").textContent;
    await this.page.waitForFunction(news, { polling: 50 });
    return this.text("#news");
  }

  text = (selector) => this.page.$eval(selector, (own) => own.textContent);
  count = (selector) => this.page.$$eval(selector, (all) => all.filter((own) => own.checkVisibility()).length);
  stored = () => this.page.evaluate(() => localStorage.getItem("bkg-note"));
  exported = () => this.page.evaluate(() => blobs.get(globalThis.exported)?.text());

  async keep(samples) {
    for (const strokes of samples) {
      await write(this.page, strokes);
      await this.press("Keep this one");
    }
  }

  async lock(samples, text, password = PASSWORD) {
    await this.keep(samples);
    await this.fill({ "new-password": password, again: password, ...(text && { text }) });
    await this.press("Lock the note");
    return this.outcome();
  }

  async open(strokes, password = PASSWORD) {
    if (strokes) await write(this.page, strokes, "touch");
    await this.fill({ password });
    await this.press("Open the note");
    return this.outcome();
  }

  async recover(recovery) {
    await this.page.$eval("#recover-form", (form) => Object.assign(form.parentElement, { open: true }));
    await this.fill({ recovery });
    await this.press("Open with the code");
    return this.outcome();
  }

  async import(text) {
    fs.writeFileSync(`${scratch}/import.json`, text);
    await (await this.page.$("#file")).uploadFile(`${scratch}/import.json`);
    const isRead = () =>
      document.getElementById("importing").checkVisibility() || document.getElementById("problem").textContent;
    await this.page.waitForFunction(isRead, { polling: 50 });
  }
}
