// Tells jev-pilot that the page changed. It stops observing when nobody asks any more.

/** Changes that mutate no node. */
const EVENTS = ['input', 'change', 'focusin', 'scroll', 'resize', 'toggle', 'transitionend', 'animationend', 'load', 'mouseover', 'invalid'];
const ABANDONED_AFTER = 5000;

const observer = new MutationObserver(notice);
let observed = new WeakSet();
let listening = new AbortController();
const waiters = [];
let changes = 0;
let lastWanted = 0;

function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  lastWanted = performance.now();
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of EVENTS) root.addEventListener(type, notice, { capture: true, passive: true, signal: listening.signal });
}

function notice() {
  changes++;
  floating = undefined;
  if (waiters.length) lastWanted = performance.now();
  for (const wake of waiters.splice(0)) wake();
  if (performance.now() - lastWanted < ABANDONED_AFTER) return;
  observer.disconnect();
  listening.abort();
  [observed, listening] = [new WeakSet(), new AbortController()];
}

/** Returns the count of changes once it differs from `seen`. */
async function changed(seen) {
  observe(document);
  if (changes === seen) await new Promise(wake => waiters.push(wake));
  return changes;
}
