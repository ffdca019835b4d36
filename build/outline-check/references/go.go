package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	for _, path := range os.Args[2:] {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			continue
		}
		line := func(at token.Pos) int { return files.PositionFor(at, false).Line }
		ast.Inspect(file, func(node ast.Node) bool {
			var name *ast.Ident
			switch it := node.(type) {
			case *ast.FuncDecl:
				name = it.Name
			case *ast.TypeSpec:
				name = it.Name
			case *ast.ValueSpec:
				name = it.Names[0]
			default:
				return true
			}
			fmt.Printf("%s\t%s\t%d\t%d\t0\n", path, name.Name, line(node.Pos()), line(node.End()))
			return false
		})
	}
}
