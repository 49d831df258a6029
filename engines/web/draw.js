// node draw.js CHROMIUM PAGE FOLDER [THREE]: runs that page in FOLDER, saves picture.rgba there, and prints
// what the page returns. THREE is the package that stands for three.js.
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";

const [executablePath, engine, folder, three = "three"] = process.argv.slice(2);
const types = { html: "text/html", js: "text/javascript", wasm: "application/wasm" };
const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname
    .replace(/^\/basis\//, "/three/examples/jsm/libs/basis/")
    .replace(/^\/three\//, `/node_modules/${three}/`);
  const type = types[path.split(".").pop()];
  const bytes = await readFile(join(type ? import.meta.dirname : folder, path)).catch(() => null);
  response.writeHead(bytes ? 200 : 404, { "content-type": type ?? "application/octet-stream" }).end(bytes);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

const browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
try {
  const page = await browser.newPage();
  page.on("console", (message) => console.error(`${engine}: ${message.text()}`));
  await page.goto(`http://127.0.0.1:${server.address().port}/page.html`);
  const [pixels, result] = await page.evaluate(async (engine) => {
    const snippet = await (await fetch("snippet.txt")).text();
    const run = (scope) => new (async () => {}).constructor(...Object.keys(scope), snippet)(...Object.values(scope));
    const canvas = document.querySelector("canvas");
    const result = await (await import(`./${engine}.js`)).draw(canvas, run);
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    return [new Uint8Array(copy.getImageData(0, 0, canvas.width, canvas.height).data).toBase64(), result];
  }, engine);
  await writeFile(join(folder, "picture.rgba"), Buffer.from(pixels, "base64"));
  console.log(JSON.stringify(result ?? null));
} finally {
  await browser.close();
  server.close();
}
