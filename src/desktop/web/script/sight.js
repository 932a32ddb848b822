// What a person can see: clipping, scrolling, transparency and colour.

const MIN_OPACITY = 0.1;
const MIN_TEXT_HEIGHT = 5;
/** Text whose colour is this close to its background, in every channel, is invisible. */
const MIN_COLOUR_DISTANCE = 20;
/** A box placed this far outside its container was put there to hide it. */
const BANISHED = 1500;
const WHITE = [255, 255, 255, 1];

const edges = (left, top, right, bottom) => ({ left, top, right, bottom });
const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const widened = (box, by) => edges(box.left - by, box.top - by, box.right + by, box.bottom + by);
const meet = (a, b) =>
  edges(Math.max(a.left, b.left), Math.max(a.top, b.top), Math.min(a.right, b.right), Math.min(a.bottom, b.bottom));
const join = (a, b) =>
  edges(Math.min(a.left, b.left), Math.min(a.top, b.top), Math.max(a.right, b.right), Math.max(a.bottom, b.bottom));
const viewport = () => edges(0, 0, innerWidth, innerHeight);
const fillsViewport = box => box.width >= innerWidth * 0.95 && box.height >= innerHeight * 0.95;

function showsIn(box, area) {
  return Math.min(box.right, area.right) - Math.max(box.left, area.left) > 1 &&
    Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top) > 1;
}

const textRange = document.createRange();
function textBox(text) {
  textRange.selectNodeContents(text);
  return plainBox(textRange.getBoundingClientRect());
}

const parsedColours = new Map();
let palette;

/** Any CSS colour as [red, green, blue, alpha]. A canvas knows every colour space. */
function rgba(colour) {
  if (!parsedColours.has(colour)) {
    palette ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = 'transparent';
    palette.fillStyle = colour;
    palette.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    parsedColours.set(colour, [red, green, blue, alpha / 255]);
  }
  return parsedColours.get(colour);
}

const blend = (top, below, alpha = top[3]) => [0, 1, 2].map(i => top[i] * alpha + below[i] * (1 - alpha));

/** The colour behind an element's content, or null over a picture. */
function backdropOf(style, below) {
  if (style.backgroundImage !== 'none') return null;
  const colour = rgba(style.backgroundColor);
  if (colour[3] === 0) return below;
  return colour[3] === 1 ? colour : below && blend(colour, below);
}

function pageBackdrop() {
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  const dark = scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return dark ? [18, 18, 18, 1] : WHITE;
}

function standsOut(ink, backdrop, opacity) {
  if (!backdrop) return ink[3] * opacity >= MIN_OPACITY;
  return [0, 1, 2].some(i => Math.abs(ink[i] - backdrop[i]) * ink[3] * opacity >= MIN_COLOUR_DISTANCE);
}

function isLegible(box, { element, style, backdrop, opacity }) {
  if (box.height < MIN_TEXT_HEIGHT || style.visibility !== 'visible') return false;
  const ink = rgba(element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  if (standsOut(ink, backdrop, opacity)) return true;
  if (style.textShadow !== 'none' || style.backgroundClip === 'text') return true;
  // What is painted behind the text need not be an ancestor: a caption lies over a photograph.
  for (const below of document.elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2)) {
    if (matches(below, 'img, video, canvas, svg *:not(text, tspan)')) return standsOut(ink, null, opacity);
    const colour = backdropOf(getComputedStyle(below), undefined);
    if (colour !== undefined) return standsOut(ink, colour, opacity);
  }
  return false;
}

function isClippedAway(style, positioned) {
  if (/^(inset\((50|100)%|circle\(0(px|%))/.test(style.clipPath)) return true;
  if (!positioned) return false;
  const [top, right, bottom, left] = style.clip.match(/-?[\d.]+/g) ?? [];
  return right - left <= 1 || bottom - top <= 1;
}

function isBanished(element, box) {
  return !overlaps(widened(box, 1), widened(boxOf(element.offsetParent ?? document.documentElement), BANISHED));
}

/** All that scrolling could bring into `box`. */
function scrollExtent(element, box) {
  const backwards = element.scrollLeft < 0 || getComputedStyle(element).direction === 'rtl';
  const left = (backwards ? box.right - element.scrollWidth : box.left) - element.scrollLeft;
  const upwards = getComputedStyle(element).flexDirection === 'column-reverse';
  const top = (upwards ? box.bottom - element.scrollHeight : box.top) - element.scrollTop;
  return join(box, edges(left, top, left + element.scrollWidth, top + element.scrollHeight));
}

const overflows = element =>
  element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;

const scroller = () => document.scrollingElement ?? document.documentElement;

function scrollRange(element) {
  const max = element.scrollHeight - element.clientHeight;
  return max > 1 && { value: Math.round(Math.abs(element.scrollTop)), min: 0, max };
}

/** Narrows a clip, {view, reach}: what shows now, and what scrolling could show. */
function clipInside(element, style, box, clip) {
  const visible = style.overflowX === 'visible' && style.overflowY === 'visible';
  if (visible || style.display === 'inline' || style.display === 'contents') return clip;
  if (element === document.body || element === document.documentElement) {
    if (element === document.scrollingElement || !element.scrollTop) {
      const propagated = element !== document.body || getComputedStyle(document.documentElement).overflow === 'visible';
      if (propagated) return clip;
    }
  }
  const scrolls = /auto|scroll/.test(style.overflow) && overflows(element) && showsIn(box, clip.reach);
  return { view: meet(clip.view, box), reach: scrolls ? scrollExtent(element, box) : meet(clip.reach, box), scrolls };
}

const HUES = [[15, 'red'], [45, 'orange'], [70, 'yellow'], [165, 'green'], [195, 'cyan'], [260, 'blue'], [290, 'purple'],
  [335, 'magenta'], [361, 'red']];

function colourName([red, green, blue]) {
  const [max, min] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const spread = max - min;
  if (spread < 16) return max < 50 ? 'black' : max > 235 ? 'white' : 'grey';
  const sixth = max === red ? (green - blue) / spread : max === green ? 2 + (blue - red) / spread : 4 + (red - green) / spread;
  const degrees = (sixth * 60 + 360) % 360;
  const hue = HUES.find(([end]) => degrees < end)[1];
  const dark = max < 170 && { yellow: 'olive', magenta: 'purple', orange: 'brown', cyan: 'teal' }[hue];
  return dark || (min < 160 ? hue : degrees > 320 && degrees < 355 ? 'pink' : `light ${hue}`);
}
