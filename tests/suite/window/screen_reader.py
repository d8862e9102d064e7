"""Plays over AT-SPI as a screen reader would, and prints the results. The arguments are the game's command line."""
import contextlib
import subprocess
import sys
import time

import pyatspi
from gi.repository import GLib


def wait_for(query):
    for _ in range(400):
        while GLib.MainContext.default().iteration(False):
            pass
        # If a node is removed during traversal, or is not registered yet, pyatspi raises one of these.
        with contextlib.suppress(GLib.GError, IndexError, TypeError):
            if result := query():
                return result
        time.sleep(0.05)
    sys.exit("timed out after 20 s")


def find_by_role(role):
    return pyatspi.findAllDescendants(window, lambda node: node.getRoleName() == role)


def press_button(name):
    wait_for(lambda: pyatspi.findDescendant(window, lambda node: node.name == name)).queryAction().doAction(0)


def read_board():
    return " ".join(cell.name for cell in find_by_role("table cell"))


subprocess.run(
    ["dbus-send", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties.Set",
     "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true"],
    check=True, stdout=subprocess.DEVNULL)
announcements = []
pyatspi.Registry.registerEventListener(lambda event: announcements.append(event.any_data), "object:announcement")
game = subprocess.Popen(sys.argv[1:])
try:
    window = wait_for(lambda: [app[0] for app in pyatspi.Registry.getDesktop(0) if app and app.childCount > 0])[0]
    print("board:", initial_board := wait_for(read_board))
    subprocess.run("xdotool search --sync --onlyvisible --class lua2048 windowfocus --sync".split(), check=True)
    subprocess.run("xdotool key Left".split(), check=True)
    print("announcement:", wait_for(lambda: announcements)[-1])
    press_button("Undo")
    print("undone:", wait_for(lambda: read_board() == initial_board))
    press_button("Mods")
    press_button("Hex")
    print("cells:", wait_for(lambda: len(find_by_role("table cell")) == 19 and 19))
finally:
    game.terminate()
