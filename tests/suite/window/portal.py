"""A mock desktop portal with only the color-scheme setting. Each input line sets it: 1 is dark, and 2 is light."""

import sys

from gi.repository import Gio, GLib

INTERFACE = "org.freedesktop.portal.Settings"
PATH = "/org/freedesktop/portal/desktop"
INTROSPECTION_XML = f"""<node><interface name="{INTERFACE}"><method name="Read">
<arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="v" direction="out"/>
</method></interface></node>"""

bus = Gio.bus_get_sync(Gio.BusType.SESSION)
scheme = GLib.Variant("u", 1)


def handle_read(*call: object) -> None:
    call[-1].return_value(GLib.Variant("(v)", (GLib.Variant("v", scheme),)))


def handle_input_line(*_: object) -> bool:
    global scheme
    scheme = GLib.Variant("u", int(sys.stdin.readline()))
    changed = GLib.Variant("(ssv)", ("org.freedesktop.appearance", "color-scheme", scheme))
    bus.emit_signal(None, PATH, INTERFACE, "SettingChanged", changed)
    return True


bus.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(INTROSPECTION_XML).interfaces[0], handle_read)
Gio.bus_own_name_on_connection(bus, "org.freedesktop.portal.Desktop", 0, lambda *_: print("ready", flush=True), None)
GLib.io_add_watch(sys.stdin, GLib.IO_IN, handle_input_line)
GLib.MainLoop().run()
