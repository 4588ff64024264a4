"""Lists the undocumented public functions of the C API and of the installed Python package.

Usage: find_undocumented.py DOXYGEN_XML_DIRECTORY. Exits with status 1 if there is one.
"""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import hgclue


def list_c_functions(xml_directory: Path) -> Iterator[tuple[str, str]]:
    """Yields each function's name and comment, except for those that HGCLUE_TABLE declares and documents."""
    for path in sorted(xml_directory.glob("*_8h.xml")):
        header = ElementTree.parse(path)
        lines = {line.get("lineno"): "".join(line.itertext()) for line in header.iter("codeline")}
        for function in header.iterfind(".//memberdef[@kind='function']"):
            (location,) = function.findall("location")
            if not lines.get(location.get("line"), "").startswith("HGCLUE_TABLE("):
                parts = (*function.findall("briefdescription"), *function.findall("detaileddescription"))
                yield function.findtext("name", ""), "".join(text for part in parts for text in part.itertext())


def list_python_callables() -> Iterator[tuple[str, str]]:
    """Yields the name and docstring of each public function, class, method and property."""
    for name in hgclue.__all__:
        value = getattr(hgclue, name)
        if callable(value):
            yield f"hgclue.{name}", value.__doc__ or ""
        for member_name, member in inspect.getmembers(value) if inspect.isclass(value) else []:
            function = member.fget if isinstance(member, property) else member
            is_ours = inspect.isroutine(function) and (getattr(function, "__module__", "") or "").startswith("hgclue")
            if is_ours and not member_name.startswith("_"):
                yield f"hgclue.{name}.{member_name}", inspect.getdoc(member) or ""


if __name__ == "__main__":
    comments = dict([*list_c_functions(Path(sys.argv[1])), *list_python_callables()])
    undocumented = [name for name in ["hgclue_clue_run", *comments] if not comments.get(name, "").strip()]
    if undocumented:
        sys.exit("Undocumented: " + ", ".join(dict.fromkeys(undocumented)))
    print(f"{len(comments)} public functions and classes are documented")
