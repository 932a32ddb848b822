// The one script that runs among the page's own, since only there does the browser tell which listeners an element has.
// It answers with a bit for each kind of listener, so a page that meddles can misstate only its own listeners.
(channel, kinds, listenersOf) => {
  addEventListener(channel, event => {
    const listeners = listenersOf(event.composedPath()[0]);
    let found = 0;
    for (const type in listeners) found |= kinds[type];
    if (found) dispatchEvent(new CustomEvent(channel + 'answer', { detail: found }));
  }, true);
}
