import ast
import sys


def show(path: str, body: list[ast.stmt], depth: int) -> None:
    for node in body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            start = min(each.lineno for each in [node, *node.decorator_list])
            print(path, node.name, start, node.end_lineno, depth, sep="\t")
            if isinstance(node, ast.ClassDef):
                show(path, node.body, 1)
        elif isinstance(node, (ast.If, ast.Try)):
            show(path, node.body + node.orelse, depth)


for path in sys.argv[1:]:
    try:
        with open(path, "rb") as file:
            show(path, ast.parse(file.read()).body, 0)
    except SyntaxError:
        pass
