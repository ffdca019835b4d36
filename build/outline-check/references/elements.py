"""Prints an XML file's root, and those children of it that have an id or a name."""
import re
import sys
from xml.parsers import expat

NAME = re.compile(r"[^\W\d][\w.:-]{0,79}")


def show(path: str) -> None:
    parser = expat.ParserCreate()
    opened = []

    def close(tag: str) -> None:
        attributes, start = opened.pop()
        marks = [mark + attributes[key] for key, mark in [("id", "#"), ("name", " ")] if NAME.fullmatch(attributes.get(key, ""))]
        if not opened or (len(opened) == 1 and marks):
            print(path, tag + "".join(marks[:1]), start, parser.CurrentLineNumber, len(opened), sep="\t")

    parser.StartElementHandler = lambda _, attributes: opened.append((attributes, parser.CurrentLineNumber))
    parser.EndElementHandler = close
    with open(path, "rb") as file:
        parser.ParseFile(file)


for path in sys.argv[1:]:
    try:
        show(path)
    except expat.ExpatError:
        pass
