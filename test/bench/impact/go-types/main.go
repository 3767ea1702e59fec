// Prints the type errors of the module in the current folder, one JSON object a line. The compiler skips every package
// that imports one with errors, so it cannot judge a project that has old ones. The standard library's checker goes on.
package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type listed struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	ImportMap               map[string]string
	Module                  struct{ Main bool }
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	positions := token.NewFileSet()
	report := func(err error) {
		problem := err.(types.Error)
		at := positions.Position(problem.Pos)
		json.NewEncoder(os.Stdout).Encode(map[string]any{"path": at.Filename, "line": at.Line, "message": problem.Msg})
	}
	exports := map[string]string{}
	compiled := importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	checked := map[string]*types.Package{}

	list := must(exec.Command("go", "list", "-e", "-json", "-test", "-deps", "-export", "./...").Output())
	for packages := json.NewDecoder(bytes.NewReader(list)); packages.More(); {
		var each listed
		must(0, packages.Decode(&each))
		exports[each.ImportPath] = each.Export
		if !each.Module.Main || strings.HasSuffix(each.ImportPath, ".test") {
			continue
		}
		var files []*ast.File
		for _, name := range each.GoFiles {
			files = append(files, must(parser.ParseFile(positions, filepath.Join(each.Dir, name), nil, 0)))
		}
		config := types.Config{Error: report, Importer: importerFunc(func(path string) (*types.Package, error) {
			if variant, ok := each.ImportMap[path]; ok {
				path = variant
			}
			if own, ok := checked[path]; ok {
				return own, nil
			}
			return compiled.Import(path)
		})}
		checked[each.ImportPath], _ = config.Check(strings.Fields(each.ImportPath)[0], positions, files, nil)
	}
}
