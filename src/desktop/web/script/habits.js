// What an element does although its markup does not say so: react to a click, a drag or a resting pointer.

const [CLICK, PRESS, HOVER, DRAG] = [1, 2, 4, 8];
const LISTENER_KINDS = {
  click: CLICK, dblclick: CLICK, mouseup: CLICK, pointerup: CLICK, mousedown: PRESS, pointerdown: PRESS,
  mouseenter: HOVER, mouseover: HOVER, pointerenter: HOVER, dragstart: DRAG,
};

const channel = Math.random().toString(36);
/** A larger document is read only in part, so asking about all of it would cost more than it saves. */
const MAX_SURVEYED = 30000;
let heard;
function hear(event) {
  heard = event.detail;
}

/** Puts a question to `listeners.js`. */
function ask(target, question) {
  heard = undefined;
  dispatch(target, new Event(channel + question, { composed: true }));
  return heard;
}

/** The document's elements that have listeners. An event costs far more than its answer, so one asks about them all. */
function surveyListeners() {
  const all = document.querySelectorAll('*');
  const digits = all.length <= MAX_SURVEYED && ask(window, 'survey');
  if (typeof digits !== 'string' || digits.length !== all.length) return undefined;
  return new Map(Array.from(digits.matchAll(/[1-9a-f]/g), found => [all[found.index], parseInt(found[0], 16)]));
}

function listenersOf(element) {
  if (pass.listeners && treeOf(element) === document) return pass.listeners.get(element) ?? 0;
  return Number(ask(element, '')) || 0;
}

let hoverRules = { count: -1, selector: '' };

/** A selector for the elements whose :hover shows another element. */
function hoverSelector() {
  const rulesOf = holder => {
    try {
      return holder.cssRules ?? [];
    } catch {
      return []; // Another origin's style sheet cannot be read.
    }
  };
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const count = sheets.reduce((sum, sheet) => sum + rulesOf(sheet).length, 0);
  if (count === hoverRules.count) return hoverRules.selector;
  const found = new Set();
  const search = holder => {
    for (const rule of rulesOf(holder)) {
      search(rule);
      if (!rule.selectorText?.includes(':hover')) continue;
      const { display, visibility, opacity } = rule.style;
      if (!((display && display !== 'none') || visibility === 'visible' || opacity === '1')) continue;
      for (const [, trigger] of rule.selectorText.matchAll(/([^,]+?):hover\s*[\s>+~]\s*[^,\s]/g)) {
        if (CSS.supports(`selector(${trigger})`)) found.add(trigger);
      }
    }
  };
  sheets.forEach(search);
  hoverRules = { count, selector: [...found].join(',') };
  return hoverRules.selector;
}

/** `ownCursor` is the pointer's shape, unless that is merely inherited. */
function habitsOf(element, ownCursor, hasAttributes) {
  if (element === pass.body || element === pass.page) return {};
  const listeners = listenersOf(element);
  const drags = /move|grab|resize/.test(ownCursor) || (listeners & DRAG) !== 0 || (hasAttributes &&
    (attr(element, 'draggable') === 'true' || /(^|[\s-])(draggable|sortable-handle|drag-handle)(\s|$)/.test(attr(element, 'class'))));
  const presses = (listeners & (CLICK | PRESS)) === PRESS;
  return {
    points: ownCursor === 'pointer',
    listens: (listeners & CLICK) !== 0 || (presses && !drags),
    // A drawn shape that waits for the button to go down, and not for a click, is there to be moved.
    drags: drags || (presses && element instanceof SVGElement),
    hovers: (listeners & HOVER) !== 0,
    reveals: pass.hoverSelector !== '' && matches(element, pass.hoverSelector),
  };
}

const isTarget = node => isControl(node.role) || node.states.includes('CLICKABLE') || node.states.includes('DRAGGABLE');
const holdsTarget = node => node.children.some(child => isTarget(child) || holdsTarget(child));

/** Settles the states once the element's content is known. */
function applyHabits(node, element, habits, box) {
  const control = isControl(node.role);
  if (habits.drags) node.states.push('DRAGGABLE');
  if (!control && (habits.points || habits.listens)) {
    // A container often listens on behalf of what is inside it.
    const delegates = holdsTarget(node) && (!wordsOutsideTargets(node) || ['list', 'table', 'form', 'dialog', 'menu', 'tab_list'].includes(node.role));
    const label = tagOf(element) === 'label' && element.control;
    const vast = box.width * box.height > innerWidth * innerHeight * 0.5;
    if (!label && !delegates && !vast) node.states.push('CLICKABLE');
  }
  const marked = isTarget(node) && !INPUTS.has(node.role) && attr(element, 'class')?.search(CHOSEN) >= 0;
  if (marked && !node.states.some(state => /SELECTABLE|CHECK/.test(state))) node.states.push('SELECTED');
  const submenu = node.role === 'menu_item' && attr(element, 'aria-haspopup') !== null;
  const hides = () => [...childNodesOf(element)].some(child => child instanceof Element && !isRendered(child));
  if (habits.reveals || submenu || (habits.hovers && (hides() || !(isTarget(node) || holdsTarget(node))))) {
    node.states.push('HOVERABLE');
  }
}

function wordsOutsideTargets(node) {
  return node.children.some(child => !isTarget(child) && (child.name !== '' || wordsOutsideTargets(child)));
}
