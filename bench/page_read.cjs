// Times a whole-page read by jev-pilot beside Playwright's ARIA snapshot: one browser, one page, turn by turn.
// Run it with bench/page_read.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const [binary, executablePath] = process.argv.slice(2);
const [WARM_UP, ROUNDS] = [3, 21];
const PAGE = pathToFileURL(path.join(__dirname, '../fixtures/pages/rows.html'));

async function startServer(port, home) {
  const env = { ...process.env, JEV_PILOT_HOME: home };
  const server = spawn(binary, ['mcp', '--cdp', port], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = readline.createInterface({ input: server.stdout });
  const send = message => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n');
  let id = 0;
  const call = async (method, params) => {
    send({ id: ++id, method, params });
    return JSON.parse((await once(replies, 'line'))[0]).result;
  };
  await call('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '0' } });
  send({ method: 'notifications/initialized' });
  return {
    snapshot: async all => (await call('tools/call', { name: 'snapshot', arguments: { all, budget: 0 } })).content[0].text,
    close: () => server.stdin.end(),
  };
}

async function measure(page, rows, readers) {
  await page.goto(`${PAGE}?rows=${rows}`);
  const times = readers.map(() => []);
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const [at, [name, read, lastRow]] of readers.entries()) {
      // Each read has to report a change, so none can answer from a cache.
      const heading = `Orders ${round}.${at}`;
      await page.evaluate(text => new Promise(drawn => {
        document.querySelector('h1').textContent = text;
        requestAnimationFrame(() => setTimeout(drawn));
      }), heading);
      const began = performance.now();
      const text = await read();
      if (round >= WARM_UP) times[at].push(performance.now() - began);
      if (!text.includes(heading) || !text.includes(`Pick order ${lastRow}`)) throw new Error(`${name} is incomplete: ${text.slice(0, 300)}`);
    }
  }
  readers.forEach(([name], at) => {
    const sorted = times[at].sort((a, b) => a - b).map(time => time.toFixed(1));
    console.log(`${String(rows).padStart(5)} rows  ${name.padEnd(32)} median ${sorted[ROUNDS >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`);
  });
}

async function main() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'page-read-'));
  const args = ['--remote-debugging-port=0', '--disable-gpu', '--disable-quic', '--disable-background-networking'];
  const browser = await chromium.launchPersistentContext(home, { executablePath, args });
  const pilot = await startServer(fs.readFileSync(path.join(home, 'DevToolsActivePort'), 'utf8').split('\n')[0], home);
  try {
    const [page] = browser.pages();
    const showing = ['jev-pilot snapshot', () => pilot.snapshot(false), 1];
    await measure(page, 300, [
      ['Playwright ariaSnapshot', () => page.locator('body').ariaSnapshot(), 300],
      ['jev-pilot snapshot --all', () => pilot.snapshot(true), 300],
      showing,
    ]);
    await measure(page, 3000, [showing]);
  } finally {
    pilot.close();
    await browser.close();
    fs.rmSync(home, { recursive: true });
  }
}

main();
