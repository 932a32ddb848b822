// Names for controls, icons and shapes.

/** Words that no person sees may name a control, but are too short to carry a paragraph of orders. */
const MAX_UNSEEN_CHARS = 100;
const ICON_NOISE = new Set(('icon icons ico fa fas far fab fal bi mdi glyphicon material symbols lucide ui btn button svg ' +
  'img image png gif jpg jpeg webp solid regular outline outlined filled sm md lg xl xs fw js widget corner all').split(' '));
const COMPASS = { n: 'up', e: 'right', s: 'down', w: 'left' };
const SHAPES = { circle: 'circle', ellipse: 'ellipse', rect: 'rectangle', polygon: 'polygon', path: 'shape', line: 'line' };

const unseen = text => wellFormed(tidy(text).slice(0, MAX_UNSEEN_CHARS));
const hasWords = text => /[\p{L}\p{N}]{2}/u.test(text);

/** The words of nodes that were already read, and so are known to be visible. */
function wordsOf(read) {
  const words = node => (node.role === 'image' ? '' : node.name || wordsOf(node.children));
  return tidy(read.map(words).join(' '));
}

function pictureNameOf(read) {
  return read.map(node => (node.role === 'image' ? node.name : pictureNameOf(node.children))).find(Boolean) ?? '';
}

/** A label's own words, without those of the control inside it. */
function labelText(label) {
  const words = node => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || matches(node, 'select, textarea, script, style')) return '';
    if (node !== label && !isRendered(node) && getComputedStyle(node).display !== 'contents') return '';
    return [...childrenOf(node, tagOf(node))].map(words).join('');
  };
  return unseen(words(label));
}

/** `element.labels` searches the whole document for each control, so a read searches once for all. */
function labelsOf(element) {
  const root = treeOf(element);
  if (!pass.labels.has(root)) {
    const byControl = new Map();
    for (const label of root.querySelectorAll('label')) byControl.set(label.control, [...(byControl.get(label.control) ?? []), label]);
    pass.labels.set(root, byControl);
  }
  return pass.labels.get(root).get(element) ?? [];
}

function labelOf(element) {
  const declared = referenced(element, 'aria-labelledby');
  const labels = declared.length ? declared : labelsOf(element);
  return tidy(labels.map(labelText).join(' '));
}

function helpOf(element) {
  return unseen(attr(element, 'title') || referenced(element, 'aria-describedby').filter(each => isRendered(each)).map(labelText).join(' '));
}

function iconWords(text) {
  const spelt = text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/-([nesw])(?=\s|$)/g, (_, point) => ` ${COMPASS[point]}`);
  const words = spelt.toLowerCase().split(/[^a-z0-9]+/).filter(word => /^[a-z]+$/.test(word) && !ICON_NOISE.has(word));
  return [...new Set(words)].slice(0, 4).join(' ');
}

function fileWords(address) {
  if (!address || address.includes('data:')) return '';
  return iconWords(address.match(/([^/#"]+?)(\.\w+)?(\?[^"]*)?("\))?$/)?.[1] ?? '');
}

/** What a developer called a picture: its file, sprite or icon class. */
function iconName(element, style) {
  const classes = attr(element, 'class') ?? '';
  const iconClasses = classes.split(/\s+/).filter(name => /icon|^(fa|bi|mdi|lucide|ti|ri)-/i.test(name));
  const sprite = tagOf(element) === 'svg' && element.querySelector('use')?.href.baseVal;
  const picture = [style.content, style.backgroundImage, style.maskImage].find(value => value?.startsWith('url('));
  return iconWords(attr(element, 'data-icon') ?? iconClasses.join(' ')) || fileWords(sprite || attr(element, 'src') || picture);
}

/** Classes by which a page marks the chosen one of several things. They are a state, and no part of a name. */
const CHOSEN = /(^|\s|is-|--)(selected|active|checked|current|pressed)(?=\s|$)/g;

/** The last resort for a control without words. */
const developerName = element => iconWords(attr(element, 'class')?.replace(CHOSEN, '') ?? '') || iconWords(attr(element, 'id') ?? '');

/** A plain patch of colour or a drawn shape, as a person would point it out: "red circle". */
function shapeName(element, style, box) {
  const tag = tagOf(element);
  const drawn = element instanceof SVGElement;
  const fill = rgba(drawn ? style.fill : style.backgroundColor);
  if (drawn ? !SHAPES[tag] : fill[3] < 0.5) return '';
  const even = Math.abs(box.width - box.height) <= 1;
  let shape = drawn ? SHAPES[tag] : even && parseFloat(style.borderRadius) >= box.width / 2 ? 'circle' : 'box';
  if (tag === 'rect' && even) shape = 'square';
  if (tag === 'polygon') shape = element.points.length === 3 ? 'triangle' : `${element.points.length}-sided polygon`;
  return fill[3] < 0.5 ? `${shape} outline` : `${colourName(fill)} ${shape}`;
}

/** Visible words win over a declared name that contradicts them, since they are what a person would go by. */
function nameControl(node, element, shown) {
  const declared = node.name;
  if (!declared) node.name = shown;
  else if (hasWords(shown) && !declared.toLowerCase().includes(shown.toLowerCase())) [node.name, node.help] = [shown, declared];
  if (node.name || node.labelled_by) return;
  node.name = node.help || pictureNameOf(node.children) || unseen(element.textContent);
}
