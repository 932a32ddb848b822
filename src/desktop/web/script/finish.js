// Completes a node once its content has been read.

/** Returns what stands for the element: its node, its children alone, or nothing. */
function finish(node, element, scope, habits) {
  applyHabits(node, element, habits, node.box);
  // Beside words, an icon that only a class names is decoration.
  if (isTarget(node) && wordsOf(node.children)) node.children = node.children.filter(child => !child.guessed || isTarget(child));
  const { children } = node;
  if (scope.clip.scrolls && scope.clip !== scope.around) {
    node.states.push('SCROLLABLE');
    if (node.role === 'group') node.role = 'scroll_area';
  }
  if (shutsOutPage(node, element, scope)) {
    node.role = 'dialog';
    node.states = [...node.states.filter(state => state !== 'CLICKABLE'), 'MODAL'];
  }
  if (PRESSABLE.has(node.role)) return [finishPressable(node, element, scope)];
  if (node.role === 'pop_up' && tagOf(element) !== 'select') {
    node.value = wordsOf(children.filter(child => child.role !== 'list'));
    pass.popUps.push(node);
  }
  const onlyText = children.length > 0 && children.every(child => child.role === 'text');
  if (tagOf(element) === 'text' && onlyText) return [finishLettering(node, scope)];
  const caption = onlyText && !isControl(node.role) && children.length === 1 && (isTarget(node) || node.states.includes('HOVERABLE'));
  if (caption || (onlyText && ['heading', 'cell', 'column_header', 'tooltip'].includes(node.role))) {
    nameControl(node, element, wordsOf(children));
    node.children = [];
    if (node.role === 'group') node.role = node.states.includes('CLICKABLE') && scope.style.display === 'inline' ? 'link' : 'text';
    return [node];
  }
  if (isTarget(node) && node.role === 'group' && children.length && !wordsOf(children) && !holdsTarget(node)) {
    node.name ||= node.help || developerName(element);
    if (node.help) node.children = [];
  }
  // A control already carries the words of its label, and a menu needs no rows around its items.
  if (tagOf(element) === 'label' && element.control && isRendered(element.control) && wordsOf(children).length < MAX_UNSEEN_CHARS) {
    return children.filter(child => child.role !== 'text' || !labelOf(element.control).includes(tidy(child.name)));
  }
  if (node.role === 'row' && children[0]?.role === 'menu_item') return children;
  if (!children.length && (node.role === 'group' || node.role === 'image')) return finishPicture(node, element, scope);
  if (!children.length && !isTarget(node) && ['row', 'list', 'table', 'form', 'alert', 'status_bar'].includes(node.role)) return [];
  const matters = node.role !== 'group' || node.name || node.labelled_by || node.states.some(state => state !== 'DISABLED');
  return matters || children.length > 1 ? [node] : children;
}

function finishPressable(node, element, scope) {
  const repeats = child => child.role === 'link' && node.role !== 'link' && node.children.filter(isTarget).length === 1;
  const isPart = child => repeats(child) || !(isTarget(child) || holdsTarget(child));
  const parts = node.children.filter(isPart);
  if (!matches(element, 'input')) nameControl(node, element, wordsOf(parts));
  if (!node.name && !node.labelled_by && !matches(element, 'input')) {
    node.name = iconName(element, scope.style) || developerName(element);
  }
  node.children = node.children.filter(child => !parts.includes(child));
  return node;
}

/** Words in a drawing, where colour and size often carry the meaning. */
function finishLettering(node, { style }) {
  node.name = wordsOf(node.children);
  node.help ||= `${colourName(rgba(style.fill))}, size ${Math.round(parseFloat(style.fontSize))}`;
  node.role = 'text';
  node.children = [];
  return node;
}

/** An element without content counts if it is a picture, a drawn shape, or reacts to the pointer. */
function finishPicture(node, element, { style, inControl }) {
  const { box } = node;
  const reacts = isTarget(node) || node.states.includes('HOVERABLE');
  node.name ||= tagOf(element) === 'svg' ? unseen(element.querySelector('title')?.textContent) : '';
  node.guessed = !node.name && !node.help && !(element instanceof SVGGeometryElement);
  node.name ||= iconName(element, style);
  const small = Math.max(box.width, box.height) <= ICON_SIZE;
  if (!node.name && (reacts || element instanceof SVGElement || (small && Math.min(box.width, box.height) >= 8))) {
    node.name = shapeName(element, style, box);
    if (node.name && !inControl) node.help ||= `${Math.round(box.width)} by ${Math.round(box.height)}`;
  }
  if (!node.name && !node.help && reacts) node.name = developerName(element);
  if (!node.name && !reacts && tagOf(element) !== 'canvas') return [];
  node.role = 'image';
  return [node];
}

/** A dialog that declares itself modal or has a backdrop, or a veil over the whole page with something on it. */
function shutsOutPage(node, element, { position, style }) {
  if (node.role === 'dialog') {
    if (matches(element, ':modal, [aria-modal=true]')) return !node.offscreen;
    const corners = [[1, 1], [innerWidth - 20, innerHeight - 20]].map(([x, y]) => elementAt(x, y));
    return corners.every(hit => hit && getComputedStyle(hit).position === 'fixed' && fillsViewport(boxOf(hit))) && isOnTop(element);
  }
  if (position !== 'fixed' || !fillsViewport(node.box) || !holdsTarget(node)) return false;
  const alpha = rgba(style.backgroundColor)[3];
  const holdsDialog = each => each.role === 'dialog' || each.children.some(holdsDialog);
  return alpha > 0 && alpha < 1 && !holdsDialog(node) && isOnTop(element);
}

function isOnTop(element) {
  const { left, top, right, bottom } = meet(boxOf(element), viewport());
  return isWithin(elementAt((left + right) / 2, (top + bottom) / 2), element);
}

/** Puts the options of a scripted pop-up under it, wherever the page keeps their list. */
function gatherOptions(popUp, root) {
  const [list] = [...referenced(popUp.source, 'aria-controls'), ...referenced(popUp.source, 'aria-owns')];
  if (!list) return;
  const take = parent => {
    const at = parent.children.findIndex(child => child.source === list);
    if (at >= 0) return parent.children.splice(at, 1)[0];
    return parent.children.reduce((found, child) => found ?? take(child), undefined);
  };
  const open = isWithin(popUp.source, list) ? undefined : take(root);
  if (open) popUp.children.push(open);
  else if (pass.reachable) {
    for (const element of list.querySelectorAll('[role=option]')) {
      const option = newNode('option', element);
      describe(option, element, tagOf(element), true);
      option.name ||= unseen(element.textContent);
      option.states.push('FOLDED');
      popUp.children.push(option);
    }
  }
}
