"""Serves one Python library to the benchmark, a JSON line at a time, so that a hang stops only this process."""

import json
import sys


class Xa11y:
    def __init__(self, pid):
        import xa11y

        self.window = xa11y.App.by_pid(pid).children()[0]

    def snapshot(self):
        return self.window.dump()


class Pyatspi:
    """The least that a walk can ask: role, name, states and text of what is showing. No bounds, and no cells of a sheet."""

    def __init__(self, pid):
        import pyatspi

        self.api = pyatspi
        app = next(app for app in pyatspi.Registry.getDesktop(0) if app and app.get_process_id() == pid)
        # GTK 4 marks only its windows as showing.
        self.shown = pyatspi.STATE_VISIBLE if app.toolkitName == "GTK" else pyatspi.STATE_SHOWING
        self.window = next(window for window in app if window.getState().contains(self.shown))

    def walk(self, node, keep=lambda _: True):
        states = node.getState()
        if states.contains(self.shown) and keep(node):
            yield node, states
            for child in filter(None, node if node.childCount < 5000 else []):
                yield from self.walk(child, keep)

    def snapshot(self, *keep):
        def text(node):
            return (inner := node.queryText()).getText(0, inner.characterCount) if "Text" in node.get_interfaces() else ""

        return [
            [node.getRoleName(), node.name, text(node), states.contains(self.api.STATE_CHECKED)]
            for node, states in self.walk(self.window, *keep)
        ]

    def showing(self):
        """GTK 4 also calls visible what it has given no room."""

        def has_room(node):
            if "Component" not in node.get_interfaces():
                return True
            place = node.queryComponent().getExtents(self.api.WINDOW_COORDS)
            return min(place.width, place.height) > 0

        return self.snapshot(has_room) if self.shown == self.api.STATE_VISIBLE else self.snapshot()

    def usable(self):
        return [(node, states) for node, states in self.walk(self.window) if states.contains(self.api.STATE_SENSITIVE)]

    def write(self, text):
        field = next(node for node, states in self.usable() if states.contains(self.api.STATE_EDITABLE))
        field.queryEditableText().setTextContents(text)

    def click(self, label):
        next(node for node, _ in self.usable() if node.name == label).queryAction().doAction(0)


library = {"xa11y": Xa11y, "pyatspi": Pyatspi}[sys.argv[1]](int(sys.argv[2]))
for line in sys.stdin:
    method, *arguments = json.loads(line)
    print(json.dumps(getattr(library, method)(*arguments)), flush=True)
