// Focus, carets, and the values that a browser takes through pickers of its own.

function focus(key) {
  const element = surfaceOf(usable(key));
  if (element === document.documentElement) return;
  element.focus({ preventScroll: true });
  if (!isWithin(focusedElement(), element)) throw new Refusal('unsupported', 'it does not take the keyboard focus');
}

function writable(key) {
  const field = usable(key);
  if (field.readOnly) throw new Refusal('unsupported', 'the field is read-only');
  return field;
}

/** Focuses a field and selects what the text is to replace. Answers whether the caret still has to go to the end. */
function placeCaret(key, place) {
  const field = writable(key);
  const focused = focusedElement() === field;
  focus(key);
  const atCaret = place === 'caret' && focused;
  if (field.isContentEditable) {
    const selection = getSelection();
    if (!atCaret || !selection.rangeCount) selection.selectAllChildren(field);
    if (place !== 'replace') selection.collapseToEnd();
  } else if (place === 'replace') {
    field.select();
  } else if (field.selectionEnd === null) {
    return true; // E-mail and number inputs keep their caret from scripts.
  } else {
    const at = atCaret ? field.selectionEnd : field.value.length;
    field.setSelectionRange(at, at);
  }
  return false;
}

function announce(element) {
  dispatch(element, new Event('input', { bubbles: true, composed: true }));
  dispatch(element, new Event('change', { bubbles: true }));
}

/** Frameworks watch `value` only in the page's world, so they take this for a change by the user. */
function setValue(key, value, written) {
  const input = writable(key);
  const trial = Object.assign(document.createElement('input'), { type: input.type, value });
  if (input.type !== 'range' && trial.value !== value) throw new Refusal('unsupported', `the field does not take "${written}"`);
  input.focus({ preventScroll: true });
  input.value = value;
  if (input.type !== 'range') spellings.set(input, { value, written });
  announce(input);
}

/** Selects a native option. With `included` set, the other options stay as they are. */
function pickOption(key, included) {
  const option = usable(key);
  const select = option.closest('select');
  aim(keyOf(select), { anywhere: true, scroll: true });
  select.focus({ preventScroll: true });
  if (included === null) select.selectedIndex = option.index;
  else option.selected = included;
  option.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  announce(select);
}

const numberOf = key => rangeOf(nodeFor(key))?.value ?? null;

/** Whether this browser's date fields put the day before the month. */
function writesDayFirst() {
  const parts = new Intl.DateTimeFormat().formatToParts(0).map(part => part.type);
  return parts.indexOf('day') < parts.indexOf('month');
}

/** Whether a typed line break would land in a field of several lines. */
const takesLines = () => focusedElement() instanceof HTMLTextAreaElement || focusedElement()?.isContentEditable === true;
