// Drives `bizguard demo --serve` in Chromium. A console error, which includes a breach of the security policy, fails a test.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { chromium } from "playwright-core";

const executablePath = process.env.BIZGUARD_TEST_CHROMIUM ?? spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();
const sample = (name) => readFileSync(`../../fixtures/diffs/${name}.diff`, "utf8");
const sees = (within, text) => within.getByText(text).first().waitFor();
const click = (within, role, name) => within.getByRole(role, { name }).first().click();

describe("the web view", { skip: !executablePath && !process.env.CI && "Chromium was not found" }, () => {
  let home, server, browser, origin;
  const tokens = [];

  before(async () => {
    home = mkdtempSync(join(tmpdir(), "bizguard-view-"));
    const env = { PATH: process.env.PATH, HOME: home, BIZGUARD_HOME: home, TMPDIR: home };
    server = spawn("../../bin/bizguard", ["demo", "--serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(server.stdout)) {
      if (!line.includes("#token=")) continue;
      origin = new URL(line).origin;
      if (tokens.push(line.split("=")[1]) === 2) break;
    }
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });

  after(async () => {
    await browser?.close();
    if (server.kill()) await once(server, "exit");
    rmSync(home, { recursive: true });
  });

  async function visit(user, path, use, expectedErrors = []) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } }), errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(/status of (\d+)/.exec(message.text())?.[1] ?? message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    try {
      await page.goto(origin + path + (user ? `#token=${tokens[user === "reviewer" ? 0 : 1]}` : ""));
      const result = await use(page);
      assert.deepEqual(errors, expectedErrors);
      return result;
    } finally {
      await page.close();
    }
  }

  async function saved(page, button) {
    const [download] = await Promise.all([page.waitForEvent("download"), click(page, "button", button)]);
    return readFileSync(await download.path());
  }

  async function judge(page, diff) {
    await page.getByLabel("Diff").fill(diff);
    await click(page, "button", "Judge this change");
  }

  test("a search leads to the status field's impact, its evidence and its lineage", () => visit("reviewer", "/", async (page) => {
    await page.locator("canvas").first().waitFor();
    assert.equal(new URL(page.url()).hash, "");
    await page.keyboard.press("/");
    await page.keyboard.type("Redemption.status");
    await page.getByRole("option").filter({ hasText: /^Redemption\.status/ }).click();
    await sees(page, "Reaches 2 services");
    await sees(page, "rule redeem-once");
    assert.match(String(await saved(page, "Mermaid")), /-\.->\|"unknown"\|/);
    await click(page, "link", "CheckoutService.checkout");
    await page.reload();
    await sees(page.getByRole("region", { name: "Path" }).locator(".proof").last(), /status/);
    await sees(page.getByRole("region", { name: "Path" }), /CheckoutService\.java:\d+/);
    await click(page, "link", "Field lineage");
    await click(page, "link", "RedemptionResult.status");
    await sees(page.getByRole("region", { name: "Path" }).getByRole("listitem").first(), /^redemption\.status$/);
  }));

  test("a pasted diff is approved by its owners, but not by who pasted it", async () => {
    const diff = sample("rename-status-field").replaceAll(/^\+(?!\+).*/gm, (line) => line.replaceAll("state", "phase"));
    assert.notEqual(diff, sample("rename-status-field"));
    const path = await visit("developer", "/decisions", async (page) => {
      await judge(page, diff);
      await page.getByRole("heading", { name: "REQUIRE_APPROVAL" }).waitFor();
      await sees(page.locator(".tag.bad"), "merchant-service");
      await click(page, "button", "Ask the owners");
      await sees(page, "asked for approval");
      await click(page, "button", "Approve");
      await sees(page.getByRole("alert"), "someone else must answer");
      return new URL(page.url()).pathname;
    }, ["403"]);
    await visit("reviewer", path, async (page) => {
      await click(page, "button", "Approve");
      await sees(page.locator(".event"), /reviewer approved/);
      await page.getByRole("heading", { name: /^ALLOW/ }).waitFor();
    });
  });

  test("the map opens a link's source, filters and exports", () => visit("reviewer", "/?group=owner", async (page) => {
    assert.equal((await saved(page, "PNG")).toString("latin1", 1, 4), "PNG");
    assert.match(String(await saved(page, "Mermaid")), /subgraph g\d\["merchant"\][^]*"message/);
    await click(page, "button", "Message");
    assert.doesNotMatch(String(await saved(page, "Mermaid")), /message/);
    await click(page, "link", /^merchant-service/);
    await click(page, "link", /coupon-core.*HTTP/);
    await sees(page.locator(".proof"), /Mapping|redeem/);
  }));

  test("rules, gaps and knowledge are shown", () => visit("reviewer", "/rules", async (page) => {
    await sees(page.locator("article", { hasText: "redeem-once" }).locator(".record"), "BLOCK");
    await click(page, "link", "Unprotected");
    await sees(page, "OutboxRelay.publishPending");
    await click(page, "link", "Unknowns");
    await sees(page, "ReflectiveMapper.java");
    await click(page, "link", "Knowledge");
    await page.getByLabel("Question").fill("idempotency key");
    await page.keyboard.press("Enter");
    await sees(page.locator("blockquote"), /key/i);
  }));

  test("a name of several things offers each", () => visit("reviewer", "/impact?symbol=status", async (page) => {
    await click(page, "link", "RedemptionResult#status");
    await page.getByRole("heading", { name: "RedemptionResult.status" }).waitFor();
  }, ["409", "409"]));

  test("markup in a diff stays text", () => visit("developer", "/decisions", async (page) => {
    await judge(page, "--- /dev/null\n+++ b/NOTES.md\n@@ -0,0 +1 @@\n+<img src=x onerror=alert(1)>\n");
    await sees(page.locator(".added"), "<img src=x onerror=alert(1)>");
    assert.equal(await page.locator("main img").count(), 0);
  }));

  test("without a token it asks for one, and keeps the address", () => visit("", "/rules", async (page) => {
    await page.getByLabel("Token").fill(tokens[0]);
    await click(page, "button", "Sign in");
    await sees(page, "redeem-once");
  }, ["401"]));
});
