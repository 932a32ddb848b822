"""A form of five fields over a list of as many rows as the argument says. It prints what is saved."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

grid = Gtk.Grid(row_spacing=6, column_spacing=6, margin=12)
fields = []
for row, name in enumerate(["Name", "Street", "City", "Country", "Company"]):
    fields.append(Gtk.Entry(hexpand=True))
    grid.attach(Gtk.Label(label=name, mnemonic_widget=fields[-1]), 0, row, 1, 1)
    grid.attach(fields[-1], 1, row, 1, 1)
status, button = Gtk.Label(label="Ready"), Gtk.Button(label="Save")
grid.attach(button, 0, 5, 1, 1)
grid.attach(status, 1, 5, 1, 1)
# Does nothing, for timing the verdict that says so.
grid.attach(Gtk.Button(label="Idle"), 0, 6, 1, 1)

if rows := int(sys.argv[1]):
    store = Gtk.ListStore(str, str)
    for number in range(rows):
        store.append([f"Item {number}", f"Shelf {number % 7}"])
    view = Gtk.TreeView(model=store)
    for index, title in enumerate(["Item", "Place"]):
        view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
    grid.attach(Gtk.ScrolledWindow(child=view, min_content_height=400), 0, 7, 2, 1)


def save(_):
    print(json.dumps([field.get_text() for field in fields]), flush=True)
    status.set_text(f"Saved {fields[0].get_text()}")


button.connect("clicked", save)
menus, file, items = Gtk.MenuBar(), Gtk.MenuItem(label="File"), Gtk.Menu()
items.append(Gtk.MenuItem(label="Print"))
file.set_submenu(items)
menus.append(file)
grid.attach(menus, 0, -1, 2, 1)
Gtk.Window(title="Address book", child=grid).show_all()
Gtk.main()
