# SPDX-License-Identifier: LGPL-2.1-or-later
"""Describes the plugin's interface, and finds the changes that break a released one.

At a release, record it:

    meson devenv -C build /usr/bin/python3 "$PWD/tests/system/interface.py"
"""
import json
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

RELEASED = Path(__file__).with_name("interface.json")
ACCESS = {
    "readable": GObject.ParamFlags.READABLE,
    "writable": GObject.ParamFlags.WRITABLE,
    "controllable": Gst.PARAM_CONTROLLABLE,
    "mutable-ready": Gst.PARAM_MUTABLE_READY,
    "mutable-playing": Gst.PARAM_MUTABLE_PLAYING,
}
# These keys hold sets, which a release may add to.
GROWING = {"flags", "values", "interfaces"}


def is_ours(gtype):
    return gtype.name.startswith("GstClv")


def describe_fraction(element, name):
    """The bindings do not give a fraction's range, and JSON has no fractions, so these are text."""
    listing = subprocess.check_output(
        ["gst-inspect-1.0", element.get_factory().get_name()], text=True)
    found = re.search(rf"(?ms)^  {name} *:.*?Range: (\S+) - (\S+) Default: (\S+)", listing)
    return dict(zip(["minimum", "maximum", "default"], found.groups()))


def describe_property(element, spec):
    kind = spec.value_type
    entry = {"type": kind.name, "flags": [name for name in ACCESS if spec.flags & ACCESS[name]]}
    if kind.is_a(GObject.TYPE_ENUM):
        values = type(element.get_property(spec.name)).__enum_values__
        entry["values"] = [f"{value.value_nick}={number}" for number, value in values.items()]
        entry["default"] = int(element.get_property(spec.name))
    elif kind.name == "GstValueArray":
        entry["default-length"] = Gst.util_get_object_array(element, spec.name)[1].n_values
    elif kind.name == "GstStructure":
        held = element.get_property(spec.name)
        entry["values"] = [held.nth_field_name(i) for i in range(held.n_fields() if held else 0)]
    elif kind.name == "GstFraction":
        entry.update(describe_fraction(element, spec.name))
    else:
        entry["default"] = element.get_property(spec.name)
    if hasattr(spec, "minimum"):
        entry.update(minimum=spec.minimum, maximum=spec.maximum)
    return entry


def describe_signals(gtype):
    signals = {}
    while is_ours(gtype):
        for query in map(GObject.signal_query, GObject.signal_list_ids(gtype)):
            signals[query.signal_name] = {
                "returns": query.return_type.name,
                "takes": [kind.name for kind in query.param_types],
                "action": bool(query.signal_flags & GObject.SignalFlags.ACTION),
            }
        gtype = gtype.parent
    return signals


def describe_element(factory):
    element = factory.create()
    gtype = element.__gtype__
    return {
        "is-transform": gtype.is_a(GObject.type_from_name("GstBaseTransform")),
        "interfaces": [interface.name for interface in gtype.interfaces],
        "pads": {pad.name_template: {"direction": pad.direction.value_nick,
                                     "presence": pad.presence.value_nick,
                                     "caps": pad.get_caps().to_string()}
                 for pad in factory.get_static_pad_templates()},
        "properties": {spec.name: describe_property(element, spec)
                       for spec in element.list_properties() if is_ours(spec.owner_type)},
        "signals": describe_signals(gtype),
    }


def describe():
    Gst.init(None)
    # This registers GstBaseTransform, whichever element is described first.
    Gst.ElementFactory.make("identity")
    return {feature.name: describe_element(feature)
            if isinstance(feature, Gst.ElementFactory) else {}
            for feature in Gst.Registry.get().get_feature_list_by_plugin("clvision")}


def to_number(bound):
    return Fraction(bound) if isinstance(bound, str) else bound


def still_holds(key, released, now):
    if key == "caps":
        return Gst.Caps.from_string(released).is_subset(Gst.Caps.from_string(now))
    if key == "minimum":
        return to_number(now) <= to_number(released)
    if key == "maximum":
        return to_number(now) >= to_number(released)
    return set(released) <= set(now) if key in GROWING else released == now


def find_breaks(released, now, path=""):
    """A line for everything in `released` that has gone, narrowed or changed."""
    for key, value in released.items():
        if key not in now:
            yield f"{path}{key} has gone"
        elif isinstance(value, dict):
            yield from find_breaks(value, now[key], f"{path}{key}/")
        elif not still_holds(key, value, now[key]):
            yield f"{path}{key} was {value} and is {now[key]}"


def to_json(value, depth=0):
    """One line for each pad, property and signal."""
    if depth == 3 or not isinstance(value, dict) or not value:
        return json.dumps(value, sort_keys=True)
    indent = "  " * depth
    members = [f'{indent}  "{key}": {to_json(value[key], depth + 1)}' for key in sorted(value)]
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


if __name__ == "__main__":
    RELEASED.write_text(to_json(describe()) + "\n")
