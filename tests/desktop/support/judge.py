"""Prints what pyatspi sees of one process, as a JSON list."""
import json
import sys

import pyatspi


def present(nodes):
    return (node for node in nodes if node is not None)


def walk(node, shown):
    states = node.getState()
    if not states.contains(shown):
        return
    text = node.queryText() if "Text" in node.get_interfaces() else None
    yield {
        "role": node.getRoleName(),
        "name": node.name,
        "text": text.getText(0, text.characterCount) if text else "",
        "states": [pyatspi.stateToString(state) for state in states.getStates()],
    }
    if node.childCount < 500:
        for child in present(node):
            yield from walk(child, shown)


seen = []
for app in present(pyatspi.Registry.getDesktop(0)):
    if app.get_process_id() == int(sys.argv[1]):
        # GTK 4 marks only its windows as showing.
        shown = pyatspi.STATE_VISIBLE if app.toolkitName == "GTK" else pyatspi.STATE_SHOWING
        seen += [node for window in present(app) for node in walk(window, shown)]
print(json.dumps(seen))
