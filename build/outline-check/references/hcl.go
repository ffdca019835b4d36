package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func main() {
	for _, path := range os.Args[2:] {
		text, _ := os.ReadFile(path)
		file, problems := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		if problems.HasErrors() {
			continue
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			name := strings.Join(block.Labels, ".")
			if name == "" {
				name = block.Type
			}
			fmt.Printf("%s\t%s\t%d\t%d\t0\n", path, name, block.Range().Start.Line, block.Range().End.Line)
		}
	}
}
