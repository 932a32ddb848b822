// Roles, values and states, from HTML and ARIA.

const table = entries => new Map(Object.entries(entries).flatMap(([role, names]) => names.split(' ').map(name => [name, role])));

const ARIA_ROLES = table({
  alert: 'alert', button: 'button', cell: 'cell gridcell rowheader', check_box: 'checkbox', column_header: 'columnheader',
  dialog: 'dialog alertdialog', form: 'form search', heading: 'heading', image: 'img image', link: 'link',
  group: 'group radiogroup region navigation tabpanel article', list: 'list listbox tree', menu: 'menu', menu_bar: 'menubar',
  menu_item: 'menuitem menuitemcheckbox menuitemradio', option: 'option', pop_up: 'combobox', progress: 'progressbar meter',
  radio: 'radio', row: 'row listitem treeitem', search_field: 'searchbox', slider: 'slider', status_bar: 'status',
  stepper: 'spinbutton', switch: 'switch', tab: 'tab', tab_list: 'tablist', table: 'table grid treegrid',
  text_field: 'textbox', toolbar: 'toolbar', tooltip: 'tooltip',
});
const TAG_ROLES = table({
  button: 'button summary', cell: 'td', dialog: 'dialog', document: 'iframe frame', form: 'form',
  group: 'fieldset nav article', heading: 'h1 h2 h3 h4 h5 h6', image: 'img canvas video', list: 'ul ol menu',
  progress: 'progress meter', row: 'tr li', status_bar: 'output', table: 'table', text_area: 'textarea',
});
const INPUT_ROLES = table({
  button: 'button submit reset image file', check_box: 'checkbox', password_field: 'password', radio: 'radio',
  search_field: 'search', slider: 'range',
});
const PRESSABLE = new Set('button toggle_button menu_button link check_box switch radio tab option menu_item'.split(' '));
const FIELDS = new Set('text_field text_area search_field password_field'.split(' '));
const INPUTS = new Set([...FIELDS, 'pop_up', 'slider', 'stepper']);
/** Inputs that the browser edits with a picker of its own, and what each takes. */
const PICKED = { date: 'date', time: 'time', 'datetime-local': 'date and time', month: 'month', week: 'week', color: 'colour' };

const SUGGESTING = '[role=combobox], [aria-autocomplete=list], [aria-autocomplete=both], [class*=autocomplete i], [class*=typeahead i]';

const isControl = role => PRESSABLE.has(role) || INPUTS.has(role);
const isEditingHost = element => element.isContentEditable === true && !parentOf(element)?.isContentEditable;
const isDisabled = element => matches(element, ':disabled, [aria-disabled=true], [inert]');
const isSecret = element => element.type === 'password' || /-password/.test(attr(element, 'autocomplete') ?? '') ||
  (getComputedStyle(element).webkitTextSecurity ?? 'none') !== 'none';

function roleOf(element, tag, hasAttributes) {
  const declared = hasAttributes ? attr(element, 'role') : null;
  const aria = declared?.split(/\s+/).map(name => ARIA_ROLES.get(name)).find(Boolean);
  if (tag === 'input') {
    const native = INPUT_ROLES.get(element.type) ?? 'text_field';
    if (FIELDS.has(native)) return isSecret(element) ? 'password_field' : native;
    return PRESSABLE.has(aria) ? aria : native;
  }
  if (tag === 'textarea') return 'text_area';
  if (tag === 'select') return element.multiple || element.size > 1 ? 'list' : 'pop_up';
  if (hasAttributes && attr(element, 'contenteditable') !== null && isEditingHost(element)) return 'text_area';
  const role = aria ?? (tag === 'a' && attr(element, 'href') !== null ? 'link' : TAG_ROLES.get(tag));
  if (role === 'button') {
    if (attr(element, 'aria-pressed') !== null) return 'toggle_button';
    return /menu|true/.test(attr(element, 'aria-haspopup')) ? 'menu_button' : role;
  }
  if (!aria && /presentation|none/.test(declared) && role !== 'link') return undefined;
  if (!role && tag === 'th') {
    const heads = attr(element, 'scope') === 'col' || !element.parentElement?.querySelector(':scope > td');
    return heads ? 'column_header' : 'cell';
  }
  if (!role && hasAttributes && isSliderThumb(element)) return 'slider';
  return role;
}

/** Toolkits that draw a slider without ARIA still give the keyboard to a part called its handle or thumb. */
const isSliderThumb = element => /slider.?(handle|thumb)/i.test(attr(element, 'class')) && element.tabIndex >= 0;

/** The number that a page prints beside a slider that declares none. */
function printedNumber(thumb) {
  for (const around of [...lineage(thumb)].slice(0, 3)) {
    const beside = [around, around.nextElementSibling, around.previousElementSibling];
    const printed = beside.map(element => element?.innerText?.trim()).find(text => /^-?\d+(\.\d+)?$/.test(text));
    if (printed) return Number(printed);
  }
  return NaN;
}

function rangeOf(element) {
  const number = text => (text === null || text === '' || !Number.isFinite(Number(text)) ? undefined : Number(text));
  const native = matches(element, 'input, progress, meter');
  const [value, min, max] = native
    ? [element.value, attr(element, 'min'), attr(element, 'max')].map(number)
    : ['now', 'min', 'max'].map(part => number(attr(element, `aria-value${part}`)));
  if (element.type === 'range') return { value, min: min ?? 0, max: max ?? 100 };
  const known = value ?? (isSliderThumb(element) ? number(printedNumber(element)) : undefined);
  return known === undefined ? undefined : { value: known, min, max };
}

/** How a picked value was written, so that it reads back in those words for as long as the input holds it. */
const spellings = new WeakMap();

/** A line for each block and line break. `innerText` would count an empty line twice. */
function editorText(editor) {
  const lines = [];
  let open = false;
  const add = node => {
    if (node instanceof Text) {
      // Line breaks in the markup of an editor that collapses white space are only its layout.
      const collapses = getComputedStyle(parentOf(node)).whiteSpace === 'normal';
      const text = collapses ? node.data.replace(/^\s*\n\s*|\s*\n\s*$/g, '').replace(/\s*\n\s*/g, ' ') : node.data;
      if (text) lines.push((open ? lines.pop() : '') + text);
      open ||= text !== '';
    } else if (node instanceof HTMLBRElement) {
      if (!open) lines.push('');
      open = false;
    } else if (node instanceof Element && isRendered(node)) {
      const block = !getComputedStyle(node).display.startsWith('inline');
      open &&= !block;
      childNodesOf(node).forEach(add);
      open &&= !block;
    }
  };
  childNodesOf(editor).forEach(add);
  // Editors keep a space at the end of a line from collapsing by making it a no-break space.
  return lines.join('\n').replaceAll('\u00a0', ' ');
}

function contentOf(field) {
  if (!matches(field, 'input, textarea')) return editorText(field);
  const spelling = spellings.get(field);
  return spelling?.value === field.value ? spelling.written : String(field.value);
}

function describeField(node, field) {
  const content = contentOf(field);
  if (node.role === 'password_field') node.secret_length = [...content].length;
  else node.value = wellFormed(content);
  node.placeholder = unseen(attr(field, 'placeholder') ?? attr(field, 'aria-placeholder') ?? attr(field, 'data-placeholder'));
  if (PICKED[field.type]) node.help ||= PICKED[field.type];
  const writable = matches(field, 'input, textarea') ? !field.readOnly : field.isContentEditable;
  const scrolls = tagOf(field) === 'textarea' && overflows(field);
  if (scrolls) node.states.push('SCROLLABLE');
  if (!(scrolls && field.disabled)) node.states.push(writable ? 'EDITABLE' : 'CLICKABLE');
  if (matches(field, SUGGESTING)) node.states.push('EXPANDABLE');
}

function describeInput(node, input) {
  if (input.type === 'checkbox' || input.type === 'radio') {
    if (input.indeterminate) node.states.push('MIXED');
    else if (input.checked) node.states.push('CHECKED');
  } else if (input.type === 'file') {
    node.name ||= 'Choose file';
  } else if (PRESSABLE.has(node.role)) {
    node.name ||= tidy(input.value || input.alt) || ({ submit: 'Submit', reset: 'Reset' }[input.type] ?? '');
  }
}

const ARIA_STATES = {
  'aria-checked': { true: ['CHECKABLE', 'CHECKED'], false: ['CHECKABLE'], mixed: ['CHECKABLE', 'MIXED'] },
  'aria-pressed': { true: ['CHECKED'], mixed: ['MIXED'] },
  'aria-selected': { true: ['SELECTABLE', 'SELECTED'], false: ['SELECTABLE'] },
  'aria-current': { true: ['SELECTED'], page: ['SELECTED'] },
  'aria-expanded': { true: ['EXPANDABLE', 'EXPANDED'], false: ['EXPANDABLE'] },
  'aria-multiselectable': { true: ['MULTI_SELECT'] },
  'aria-invalid': { true: ['INVALID'] },
  'aria-busy': { true: ['BUSY'] },
};

/** An id that a framework numbered would differ after a reload. */
const lasting = name => (name && !/\d{2}|[:«_]r\w*[:»_]|-id-\d/.test(name) ? unseen(name) : '');

function describeAttributes(node, element) {
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    const states = ARIA_STATES[name]?.[attr(element, name)];
    if (Array.isArray(states)) node.states.push(...states);
  }
  node.name = unseen(attr(element, 'aria-label') ?? attr(element, 'alt'));
  node.help = helpOf(element);
  node.identifier = lasting(attr(element, 'data-testid')) || lasting(attr(element, 'id')) || lasting(attr(element, 'name'));
}

function describe(node, element, tag, hasAttributes) {
  const { role, states } = node;
  if (hasAttributes) describeAttributes(node, element);
  if (hasAttributes || isControl(role)) node.labelled_by = labelOf(element);
  if (FIELDS.has(role)) describeField(node, element);
  else if (tag === 'input') describeInput(node, element);
  if (role === 'slider' || role === 'stepper' || role === 'progress') node.range = rangeOf(element);
  if (role === 'progress' && matches(element, ':indeterminate, [role=progressbar]:not([aria-valuenow])')) states.push('BUSY');
  if (role === 'option' || role === 'tab' || (role === 'row' && attr(element, 'role') === 'treeitem')) states.push('SELECTABLE');
  if (tag === 'summary') states.push('EXPANDABLE', ...(element.parentElement?.open ? ['EXPANDED'] : []));
  if (tag === 'fieldset') node.name ||= tidy(element.querySelector(':scope > legend')?.innerText);
  if (tag === 'table') node.name ||= tidy(element.caption?.innerText);
  if (role === 'alert' && /error|danger/i.test(attr(element, 'class'))) states.push('ERROR');
  if (!isControl(role)) return;
  if (element.form && role === 'button' && matches(element, ':default')) states.push('DEFAULT');
  if (matches(element, ':user-invalid') && element.validity?.valid === false) states.push('INVALID');
}

function describeSelect(node, select, scope) {
  const folded = node.role === 'pop_up';
  if (folded) node.value = tidy(select.selectedOptions[0]?.label);
  else if (select.multiple) node.states.push('MULTI_SELECT');
  if (folded && !pass.reachable) return;
  for (const option of select.options) {
    if (option.hidden) continue;
    const item = newNode('option', option, folded ? undefined : boxOf(option));
    item.name = tidy(option.label);
    item.states.push('SELECTABLE');
    if (option.selected) item.states.push('SELECTED');
    if (isDisabled(option) || scope.disabled) item.states.push('DISABLED');
    if (folded) item.states.push('FOLDED');
    node.children.push(item);
  }
}
