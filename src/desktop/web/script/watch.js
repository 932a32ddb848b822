// Tells jev-pilot that the page changed. It stops observing when nobody asks any more.

/** Changes that mutate no node. */
const EVENTS = ['input', 'change', 'focusin', 'scroll', 'resize', 'toggle', 'transitionend', 'animationend', 'load', 'mouseover', 'invalid'];

const observer = new MutationObserver(notice);
let observed = new WeakSet();
let listening = new AbortController();
let waiter;
let missed = false;

function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of EVENTS) root.addEventListener(type, notice, { capture: true, passive: true, signal: listening.signal });
}

const ABANDONED_AFTER = 5000;
let lastAsked = 0;

function notice() {
  missed = !waiter;
  waiter?.();
  waiter = undefined;
  if (!missed || performance.now() - lastAsked < ABANDONED_AFTER) return;
  observer.disconnect();
  listening.abort();
  [observed, listening] = [new WeakSet(), new AbortController()];
}

/** Returns once something has changed since it last returned. */
async function changed() {
  observe(document);
  if (!missed) await new Promise(resolve => (waiter = resolve));
  missed = false;
  lastAsked = performance.now();
}
