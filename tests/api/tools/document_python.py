"""Writes the Python reference into the given folder, with pdoc."""

import sys
import warnings
from pathlib import Path

import pdoc


def members(cls: pdoc.doc.Class) -> list[pdoc.doc.Doc]:
    """pdoc leaves out what comes from a private base, and that is most of a turn's verbs."""
    ours = [member for member in cls.members.values() if member.taken_from[0].startswith("novu_agents")]
    # Users cannot call a constructor that takes a native object.
    return [member for member in ours if member.name != "__init__" or "_native" not in repr(member)]


pdoc.doc.Class.own_members = property(members)
# It says this of each inherited attribute that has only an annotation.
warnings.filterwarnings("ignore", "Cannot determine where")
pdoc.render.configure(show_source=False)
pdoc.pdoc("novu_agents", "novu_agents.testing", output_directory=Path(sys.argv[1]))
