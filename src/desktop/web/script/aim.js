// Finds the point at which a pointer would reach an element, or says what is in the way.

const SPREAD = [0.5, 0.25, 0.75, 0.08, 0.92];

/** The next frame. A tab that draws nothing still answers. */
const nextFrame = () => new Promise(resolve => {
  requestAnimationFrame(resolve);
  setTimeout(resolve, 100);
});

/** The element that takes the pointer for a node. */
function surfaceOf(node) {
  if (node instanceof Document) return node.documentElement;
  if (node instanceof Text) return parentOf(node);
  return (node.labels?.[0] && hiddenToggleOf(node.labels[0]) && node.labels[0]) || node;
}

function boxesOf(node) {
  if (node instanceof Document) return [viewport()];
  if (!(node instanceof Text)) return [...Element.prototype.getClientRects.call(surfaceOf(node))];
  textRange.selectNodeContents(node);
  return [...textRange.getClientRects()];
}

function mention(element) {
  if (!element) return 'the edge of the page';
  const words = unseen(attr(element, 'aria-label') || (isEditingHost(element) ? '' : element.innerText)).slice(0, 40);
  return words ? `"${wellFormed(words)}"` : `a <${tagOf(element)}> element`;
}

/** Whether a click on `hit` goes to `surface`, and not to another control inside it or over it. */
function reaches(hit, surface, anywhere) {
  for (const at of lineage(hit)) {
    if (at === surface || (tagOf(at) === 'label' && at.control === surface)) return true;
    if (targets.has(at) && !anywhere && at.labels?.[0] !== surface) return false;
    // An outline takes no pointer in its middle, yet that is where things are dropped.
    if (at === hit && anywhere && surface instanceof SVGElement && isWithin(surface, hit)) return true;
    // Lettering that ignores the pointer leaves the click to what holds it.
    if (at === hit && getComputedStyle(surface).pointerEvents === 'none' && isWithin(surface, hit)) return targets.has(hit);
  }
  return false;
}

function findPoint(node, anywhere) {
  const surface = surfaceOf(node);
  let obstacle;
  for (const whole of boxesOf(node).filter(box => overlaps(box, viewport())).slice(0, 4)) {
    const box = meet(whole, viewport());
    for (const down of SPREAD) {
      for (const across of SPREAD) {
        const point = { x: box.left + (box.right - box.left) * across, y: box.top + (box.bottom - box.top) * down };
        const hit = elementAt(point.x, point.y);
        if (reaches(hit, surface, anywhere)) return { point };
        obstacle ??= hit;
      }
    }
  }
  return { obstacle };
}

function usable(key) {
  const node = nodeFor(key);
  if ([...lineage(node)].some(at => at instanceof Element && tagOf(at) !== 'fieldset' && isDisabled(at))) throw new Refusal('disabled');
  return node;
}

function reveal(key) {
  surfaceOf(nodeFor(key)).scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
}

/** `anywhere` accepts a point over a control inside the element, for what does not click. */
function aim(key, { anywhere, scroll }) {
  const node = anywhere ? nodeFor(key) : usable(key);
  if (!boxesOf(node).length) throw new Refusal('gone');
  let found = findPoint(node, anywhere);
  if (!found.point && scroll) {
    reveal(key);
    found = findPoint(node, anywhere);
  }
  if (!found.point) throw new Refusal('covered', mention(found.obstacle));
  return found.point;
}

/** Carries a point in a frame out to this document. */
function aimThrough(key, inner) {
  const element = nodeFor(key);
  const { x, y, scale } = frameOf(element, viewport());
  const point = { x: x + inner.x * scale, y: y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  if (hit !== element) throw new Refusal('covered', mention(hit));
  return point;
}

/** Whether the pointer is on the node's frame and the node is at rest. */
async function isSteady(key) {
  const place = () => JSON.stringify(boxesOf(nodeFor(key))[0]);
  const before = place();
  await nextFrame();
  return place() === before && (window === top || matches(document.documentElement, ':hover'));
}

/** Waits for a node that a click is about to show. */
async function appears(key, milliseconds) {
  for (const end = performance.now() + milliseconds; performance.now() < end; await nextFrame()) {
    if (boxesOf(nodeFor(key)).some(box => box.height > 0)) return true;
  }
  return false;
}

function scrollPage(key, across, down) {
  const scrolls = element => element instanceof Element && overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflow);
  const area = [...lineage(nodeFor(key))].find(at => at !== document.documentElement && scrolls(at)) ?? scroller();
  area.scrollBy({ left: across * area.clientWidth * 0.85, top: down * area.clientHeight * 0.85, behavior: 'instant' });
}

/** What kind of native control a node is, where that decides how to operate it. */
function kindOf(key) {
  const node = nodeFor(key);
  if (node instanceof HTMLOptionElement) return 'option';
  if (node instanceof HTMLSelectElement) return 'select';
  if (node instanceof HTMLTextAreaElement || node.isContentEditable) return 'lines';
  if (!(node instanceof HTMLInputElement)) return 'other';
  return PICKED[node.type] || /range|number|file/.test(node.type) ? node.type : FIELDS.has(roleOf(node, 'input')) ? 'line' : 'other';
}
