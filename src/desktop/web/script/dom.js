// The flat tree, and the numbers by which jev-pilot refers to its nodes.

// A form's fields shadow its members (<input name="id">), so members are taken from the prototypes.
const method = (type, name) => Function.prototype.call.bind(type.prototype[name]);
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const attr = method(Element, 'getAttribute');
const rectOf = method(Element, 'getBoundingClientRect');
const matches = method(Element, 'matches');
const isRendered = method(Element, 'checkVisibility');
const treeOf = method(Node, 'getRootNode');
const dispatch = method(EventTarget, 'dispatchEvent');
const tagOf = getter(Element, 'localName');
const openRootOf = getter(Element, 'shadowRoot');
const childNodesOf = getter(Node, 'childNodes');
const parentNodeOf = getter(Node, 'parentNode');
const firstChildOf = getter(Node, 'firstChild');
const nextSiblingOf = getter(Node, 'nextSibling');

/** Each look at a DOMRect is a call into the browser, so it is copied once. */
const plainBox = ({ x, y, width, height }) => ({ left: x, top: y, right: x + width, bottom: y + height, width, height });
const boxOf = element => plainBox(rectOf(element));

/** More siblings than this are taken for a list, whose showing part is found by bisection. */
const LONG_LIST = 400;

const closedRoots = new WeakMap();
const rootOf = element => openRootOf(element) ?? closedRoots.get(element);

function childrenOf(element, tag) {
  if (tag === 'slot') {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (tag === 'details' && !element.open) return [...element.children].filter(child => tagOf(child) === 'summary');
  // A NodeList is slow to make and to index, and pays only where most of it is skipped.
  const parent = rootOf(element) ?? element;
  const children = [];
  for (let child = firstChildOf(parent); child; child = nextSiblingOf(child)) {
    if (children.push(child) > LONG_LIST) return childNodesOf(parent);
  }
  return children;
}

function parentOf(node) {
  const parent = node.assignedSlot instanceof HTMLSlotElement ? node.assignedSlot : parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

function* lineage(node) {
  for (let at = node; at; at = parentOf(at)) yield at;
}

function isWithin(node, ancestor) {
  for (const at of lineage(node)) if (at === ancestor) return true;
  return false;
}

function focusedElement() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && rootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== rootOf(element)) return element;
    element = inner;
  }
}

function referenced(element, attribute) {
  const ids = attr(element, attribute)?.split(/\s+/) ?? [];
  return ids.map(id => element.getRootNode().getElementById(id)).filter(Boolean);
}

const keys = new WeakMap();
const firstTextKeys = new WeakMap();
const nodes = new Map();
const collected = new FinalizationRegistry(key => nodes.get(key)?.deref() ?? nodes.delete(key));
let lastKey = 0;

function keyOf(node) {
  // Pages replace a text node to change its words, so an element's first text keeps one key.
  const first = node instanceof Text && !node.previousSibling;
  const table = first ? firstTextKeys : keys;
  const owner = first ? node.parentNode : node;
  let key = table.get(owner);
  if (!key) table.set(owner, (key = ++lastKey));
  else if (!first || nodes.get(key)?.deref() === node) return key;
  nodes.set(key, new WeakRef(node));
  collected.register(node, key);
  return key;
}

// Thrown for an expected "no". `call` turns it into an answer.
class Refusal {
  constructor(kind, detail) {
    this.refused = { kind, detail };
  }
}

function nodeFor(key) {
  const node = nodes.get(key)?.deref();
  if (!node?.isConnected) throw new Refusal('gone');
  return node;
}

const wellFormed = text => text.toWellFormed?.() ?? text;
const tidy = text => (text ? wellFormed(text.replace(/[\s\u200b]+/g, ' ').trim()) : '');
