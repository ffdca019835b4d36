import sys

from docutils import core, nodes

QUIET = {"report_level": 5, "halt_level": 5, "doctitle_xform": False, "file_insertion_enabled": False}


def show(path: str, parent: nodes.Element, depth: int) -> None:
    for section in parent.children:
        if isinstance(section, nodes.section) and section[0].line:
            line = section[0].line - 1
            end = max(each[0].line or 0 for each in section.findall(nodes.section)) - 1
            print(path, section[0].rawsource.strip()[:120], line, end, depth, sep="\t")
            show(path, section, 1)


for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        show(path, core.publish_doctree(file.read(), settings_overrides=QUIET), 0)
