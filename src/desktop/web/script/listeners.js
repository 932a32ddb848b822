// The one script that runs among the page's own, since only there does the browser tell which listeners an element has.
// It answers with a bit for each kind of listener, so a page that meddles can misstate only its own listeners.
(channel, kinds, listenersOf) => {
  const answer = detail => dispatchEvent(new CustomEvent(channel + 'answer', { detail }));
  const kindsOf = element => {
    let found = 0;
    for (const type in listenersOf(element)) found |= kinds[type];
    return found;
  };
  addEventListener(channel, event => {
    const found = kindsOf(event.composedPath()[0]);
    if (found) answer(found);
  }, true);
  // A hexadecimal digit for each element, in document order.
  addEventListener(channel + 'survey', () => {
    const all = Document.prototype.querySelectorAll.call(document, '*');
    let digits = '';
    for (let i = 0, count = all.length; i < count; i++) digits += '0123456789abcdef'[kindsOf(all[i])];
    answer(digits);
  });
}
