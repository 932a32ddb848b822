// A click made of scripted events, for a browser whose window a real button press would bring to the front.

/** `button` counts as in DOM events, and `keys` holds their modifier flags. */
function tap(key, button, count, keys) {
  const { x, y } = aim(key, { anywhere: button !== 0, scroll: false });
  const hit = elementAt(x, y);
  const common = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x, clientY: y, button, ...keys };
  const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true };
  for (let detail = 1; detail <= count; detail++) {
    const down = { ...common, detail, buttons: [1, 4, 2][button] };
    const up = { ...common, detail };
    // As with a real pointer, cancelling pointerdown suppresses the mouse events but not the click.
    const asMouse = dispatch(hit, new PointerEvent('pointerdown', { ...down, ...pointer, pressure: 0.5 }));
    if (!asMouse || dispatch(hit, new MouseEvent('mousedown', down))) moveFocusTo(hit);
    if (button === 2) dispatch(hit, new PointerEvent('contextmenu', { ...down, ...pointer }));
    dispatch(hit, new PointerEvent('pointerup', { ...up, ...pointer }));
    if (asMouse) dispatch(hit, new MouseEvent('mouseup', up));
    dispatch(hit, new PointerEvent(button === 0 ? 'click' : 'auxclick', { ...up, ...pointer }));
    if (detail === 2 && button === 0) dispatch(hit, new MouseEvent('dblclick', up));
  }
}

function moveFocusTo(hit) {
  const taker = [...lineage(hit)].find(at => at.tabIndex >= 0 || attr(at, 'tabindex') !== null || isEditingHost(at));
  if (taker) taker.focus({ preventScroll: true });
  else focusedElement()?.blur();
}
