// One walk of the flat tree, into nodes as `screen::Node` reads them.

const UNREAD = new Set('head script style template noscript datalist defs title desc symbol clipPath mask'.split(' '));
const LEAVES = new Set('input textarea select img canvas video progress meter iframe frame'.split(' '));
const FLOATS = 'dialog[open], [popover], [role=dialog], [role=alertdialog], [role=alert], [role=status]';
/** How many elements out of view are read for `reachable`. */
const OFFSCREEN_BUDGET = 6000;
/** How many more are searched for a fixed or absolute descendant that shows after all. */
const SEARCH_BUDGET = 400;
const LIST_MARGIN = 40;
/** A drawing up to this size is one icon, and so is a larger one of more parts than this. */
const [ICON_SIZE, MAX_SHAPES] = [48, 300];

/** The state of the read in progress. */
let pass;
/** Elements that the last read offered, which a click on their container must avoid. */
let targets = new WeakSet();
/** What may float into view from anywhere in the document, with its ancestors. Forgotten on every change. */
let floating;
/** Custom elements already searched for a closed shadow root. */
const inspected = new WeakSet();

function newNode(role, source, box) {
  pass.count++;
  // Nodes that all have the same fields are much faster to work with.
  return {
    role, name: '', states: [], children: [], source, box, offscreen: false, guessed: false,
    labelled_by: '', placeholder: '', help: '', identifier: '', value: undefined, secret_length: undefined, range: undefined,
  };
}

function addText(text, scope, out) {
  const { data } = text;
  if (!/\S/.test(data)) {
    if (out.run) out.run.name += ' ';
    return;
  }
  const box = textBox(text);
  const showing = showsIn(box, scope.clip.view);
  if (!(showing || (pass.reachable && showsIn(box, scope.clip.reach))) || !isLegible(box, scope)) return;
  if (!out.run) {
    out.push((out.run = newNode('text', text, box)));
    out.run.offscreen = true;
  }
  out.run.name += data;
  out.run.box = join(out.run.box, box);
  out.run.offscreen &&= !showing;
}

/** The children that can be in view. The ends are kept too, since that is where pages put what floats. */
function likelyChildren(children, view) {
  if (children.length <= LONG_LIST || pass.offscreenLeft > 0) return children;
  const firstPast = isPast => {
    let [low, high] = [0, children.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      let at = middle;
      while (at < high && !(children[at] instanceof Element && boxOf(children[at]).height)) at++;
      if (at === high || isPast(boxOf(children[at]))) high = middle;
      else low = at + 1;
    }
    return low;
  };
  const from = Math.max(LIST_MARGIN, firstPast(box => box.bottom > view.top) - LIST_MARGIN);
  const tail = children.length - LIST_MARGIN;
  const to = Math.min(tail, firstPast(box => box.top >= view.bottom) + LIST_MARGIN);
  const slice = (start, end) => Array.from({ length: Math.max(0, end - start) }, (_, i) => children[start + i]);
  return [...slice(0, LIST_MARGIN), ...slice(from, to), ...slice(tail, children.length)];
}

function addChildren(element, tag, scope, out) {
  if (rootOf(element)) observe(rootOf(element));
  else if (tag.includes('-') && !inspected.has(element)) pass.hosts.push(keyOf(element));
  const children = likelyChildren(childrenOf(element, tag), scope.clip.view);
  for (let i = 0, count = children.length; i < count; i++) {
    const child = children[i];
    if (child instanceof Text) addText(child, scope, out);
    else if (child instanceof Element) addOddElement(child, scope, out);
  }
}

/** One element that cannot be read does not cost the page. */
function addOddElement(element, scope, out) {
  try {
    addElement(element, scope, out);
  } catch {
    pass.truncated = true;
  }
}

/** Whether an element that is out of view is worth entering. */
function worthEntering(element) {
  if (pass.offscreenLeft-- > 0 || floating.has(element)) return true;
  const holdsFloat = parent => {
    for (let child = parent.firstElementChild; child instanceof Element && pass.searchLeft-- > 0; child = child.nextElementSibling) {
      const floats = /fixed|absolute/.test(getComputedStyle(child).position);
      if ((floats && overlaps(boxOf(child), pass.top.view)) || holdsFloat(child)) return true;
    }
    return false;
  };
  return pass.searchLeft > 0 && holdsFloat(element);
}

/** What an element's content inherits, or nothing if all of it is hidden. */
function scopeInside(element, tag, style, box, outer) {
  const position = style.position;
  const floats = position === 'absolute' || position === 'fixed';
  const around = position === 'fixed' ? pass.top : floats ? outer.anchor : outer.clip;
  // Pages lay an invisible native control over a drawing of one.
  const overlaid = tag === 'select' || (tag === 'input' && /checkbox|radio|range|file/.test(element.type));
  const opacity = outer.opacity * (overlaid ? 1 : Number(style.opacity));
  if (opacity < MIN_OPACITY || isClippedAway(style, floats)) return undefined;
  if (floats && !overlaps(box, around.view) && isBanished(element, box)) return undefined;
  const leaf = LEAVES.has(tag);
  const clip = leaf ? around : clipInside(element, style, box, around);
  return {
    element, style, opacity, around, clip, position,
    anchor: position === 'static' ? outer.anchor : clip,
    backdrop: leaf ? null : backdropOf(style, outer.backdrop),
    cursor: style.cursor,
    disabled: outer.disabled,
    inControl: outer.inControl,
    depth: outer.depth + 1,
  };
}

function addElement(element, outer, out) {
  const tag = tagOf(element);
  if (tag === 'br') out.run = null;
  if (tag === 'br' || UNREAD.has(tag)) return;
  if (pass.count >= pass.maxNodes || outer.depth >= pass.maxDepth) {
    pass.truncated = true;
    return;
  }
  const box = boxOf(element);
  if (box.width > 0 && box.height > 0 && !overlaps(box, outer.clip.view)) {
    const fixed = pass.offscreenLeft <= 0 && overlaps(box, pass.top.view);
    if (!fixed && !worthEntering(element)) return;
  }
  const style = getComputedStyle(element);
  const display = style.display;
  if (display !== 'contents' && !isRendered(element)) return;
  const scope = scopeInside(element, tag, style, box, outer);
  if (!scope) return;

  const hasAttributes = Element.prototype.hasAttributes.call(element);
  const showing = showsIn(box, scope.around.view);
  const present = (showing || (pass.reachable && showsIn(box, scope.around.reach))) && style.visibility === 'visible';
  // A label stands in for the check box that it hides.
  const subject = (tag === 'label' && present && hiddenToggleOf(element)) || element;
  const subjectTag = subject === element ? tag : 'input';
  const role = present || display === 'contents' || !LEAVES.has(tag) ? roleOf(subject, subjectTag, hasAttributes || subject !== element) : null;
  if (role === null || (tag === 'input' && labelsOf(element).some(hiddenToggleOf))) return;
  scope.disabled ||= (hasAttributes || isControl(role)) && isDisabled(subject);
  scope.inControl ||= PRESSABLE.has(role);
  const ownCursor = scope.cursor === outer.cursor ? '' : scope.cursor;
  const habits = present && !outer.inControl && !INPUTS.has(role) ? habitsOf(element, ownCursor, hasAttributes) : {};
  const plain = !role && !scope.clip.scrolls && !Object.values(habits).includes(true);

  if (plain && runsOn(element, tag, display)) {
    addChildren(element, tag, scope, out);
    return;
  }
  const node = newNode(role ?? 'group', subject, box);
  node.offscreen = !showing;
  if (!plain || hasAttributes) describe(node, subject, subjectTag, hasAttributes || subject !== element);
  // A disabled text area still scrolls, so it counts as read-only.
  if (scope.disabled && !node.states.includes('SCROLLABLE')) node.states.push('DISABLED');
  if (subject === pass.focused && subject !== document.body) node.states.push('FOCUSED');
  if (tag === 'select') describeSelect(node, element, scope);
  else if (node.role === 'document') pass.frames.push(frameOf(element, scope.around.view));
  else if (!LEAVES.has(tag) && !FIELDS.has(role) && !isIcon(element, tag, box)) addChildren(element, tag, scope, node.children);

  const kept = present || display === 'contents' ? finish(node, element, scope, habits) : unseenBox(node);
  if (kept.length || !display.startsWith('inline')) out.run = null;
  for (const each of kept) out.push(each);
}

/** Whether a plain element's content simply continues its parent's. */
function runsOn(element, tag, display) {
  if (element instanceof SVGElement || !firstChildOf(element) || (tag === 'label' && element.control)) return false;
  // Pages give each letter a box of its own to animate or tilt it.
  const letter = display === 'inline-block' && element.textContent.length === 1;
  return letter || /^(inline|contents|table-\w+-group)$/.test(display);
}

/** A box that is itself out of sight still passes on what escapes it. */
function unseenBox(node) {
  node.offscreen = false;
  node.box = undefined;
  return node.children.length && node.role !== 'group' && !isControl(node.role) ? [node] : node.children;
}

function hiddenToggleOf(label) {
  const control = label.control;
  if (control?.type !== 'checkbox' && control?.type !== 'radio') return undefined;
  const box = boxOf(control);
  const hidden = box.width <= 2 || box.right + scrollX < 0 || getComputedStyle(control).visibility !== 'visible' ||
    isClippedAway(getComputedStyle(control), true);
  return hidden && control.labels[0] === label ? control : undefined;
}

function isIcon(element, tag, box) {
  return tag === 'svg' && (Math.max(box.width, box.height) <= ICON_SIZE || element.querySelectorAll('*').length > MAX_SHAPES);
}

/** Where a frame's content starts, how it is scaled, and which part of it shows. */
function frameOf(element, view) {
  const [box, style] = [boxOf(element), getComputedStyle(element)];
  const scale = element.offsetWidth ? box.width / element.offsetWidth : 1;
  const x = box.left + (element.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = box.top + (element.clientTop + parseFloat(style.paddingTop)) * scale;
  const inner = edges((view.left - x) / scale, (view.top - y) / scale, (view.right - x) / scale, (view.bottom - y) / scale);
  const outer = pass?.place ?? { x: 0, y: 0, scale: 1 };
  return {
    key: keyOf(element), x, y, scale,
    place: { x: outer.x + x * outer.scale, y: outer.y + y * outer.scale, scale: scale * outer.scale, view: inner },
  };
}

const whole = length => Math.round(Math.max(-1e9, Math.min(1e9, length))) | 0;

/** Lists nodes in document order with their depth, since JSON parsers limit nesting. */
function flatten(node, depth, list) {
  const { source, box, children, offscreen, states } = node;
  const { x, y, scale } = pass.place;
  if (offscreen) states.push('OFFSCREEN');
  if (source instanceof Element && isTarget(node)) targets.add(source);
  const flat = { role: node.role, key: keyOf(source) };
  if (node.value !== undefined) flat.value = node.value;
  if (node.secret_length !== undefined) flat.secret_length = node.secret_length;
  if (node.range) flat.range = node.range;
  if (node.labelled_by) flat.labelled_by = node.labelled_by;
  if (node.placeholder) flat.placeholder = node.placeholder;
  if (node.help) flat.help = node.help;
  if (node.identifier) flat.identifier = node.identifier;
  if (node.name) flat.name = tidy(node.name);
  if (states.length) flat.states = states.join('|');
  if (box) {
    const width = whole((box.right - box.left) * scale);
    const height = whole((box.bottom - box.top) * scale);
    flat.bounds = [whole(x + box.left * scale), whole(y + box.top * scale), width, height];
  }
  list.push([depth, flat]);
  for (const child of children) flatten(child, depth + 1, list);
  const range = states.includes('SCROLLABLE') && scrollRange(source === document ? scroller() : source);
  if (range) list.push([depth + 1, { role: 'scroll_bar', key: flat.key, range }]);
  return list;
}

function read({ reachable, place, maxNodes, maxDepth }) {
  const page = document.documentElement;
  const view = place ? meet(place.view, viewport()) : viewport();
  observe(document);
  floating ??= new Set([...document.querySelectorAll(FLOATS)].flatMap(element => [...lineage(element)]));
  pass = {
    reachable, maxNodes, maxDepth, count: 0, truncated: false, frames: [], hosts: [], popUps: [], labels: new Map(),
    place: place ?? { x: 0, y: 0, scale: 1 },
    top: { view, reach: viewport() },
    offscreenLeft: reachable ? OFFSCREEN_BUDGET : 0,
    searchLeft: SEARCH_BUDGET,
    page, body: document.body,
    focused: focusedElement(),
    hoverSelector: hoverSelector(),
  };
  addEventListener(channel + 'answer', hear);
  try {
    pass.listeners = reachable ? surveyListeners() : undefined;
    const root = newNode('document', document, viewport());
    root.name = document.title;
    if (document.readyState !== 'complete') root.states.push('BUSY');
    if (page) {
      if (overflows(scroller())) root.states.push('SCROLLABLE');
      const clip = { view, reach: scrollExtent(scroller(), viewport()) };
      addElement(page, { clip, anchor: clip, opacity: 1, backdrop: pageBackdrop(), cursor: 'auto', depth: 0 }, root.children);
      pass.popUps.forEach(popUp => gatherOptions(popUp, root));
    }
    targets = new WeakSet();
    return { nodes: flatten(root, 0, []), truncated: pass.truncated, frames: pass.frames, hosts: pass.hosts };
  } finally {
    removeEventListener(channel + 'answer', hear);
    pass = undefined;
  }
}

/** Notes that the browser was asked about an element's closed shadow root, and keeps the root if it has one. */
function adopt(key, root) {
  inspected.add(nodeFor(key));
  if (root) closedRoots.set(nodeFor(key), root);
}
