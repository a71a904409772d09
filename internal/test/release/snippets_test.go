package release_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/store"
)

var goBlock = regexp.MustCompile("(?ms)^ *```go\r?\n(.*?)^ *```")

// A snippet is a block of Go in a page: a whole program, or the body of a
// function that has ctx, world and tx, and may return an error.
type snippet struct {
	page string
	line int
	code string
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func snippets(t *testing.T, pages ...string) (all []snippet) {
	t.Helper()
	for _, page := range pages {
		text := read(t, page)
		for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			all = append(all, snippet{page, 1 + strings.Count(text[:at[2]], "\n"), text[at[2]:at[3]]})
		}
	}
	if len(all) == 0 {
		t.Fatal("found no Go in", pages)
	}
	return all
}

// source returns s as a file, with those of the imports that it mentions.
func (s snippet) source(imports []string) string {
	code := fmt.Sprintf("//line %s:%d\n%s", s.page, s.line, s.code)
	if strings.HasPrefix(s.code, "package ") {
		return code
	}
	code = "func _(ctx context.Context, world *store.World, tx *store.Tx) error {{\n" + code + "}\nreturn nil\n}\n"
	header := "package snippet\n"
	for _, imported := range imports {
		if regexp.MustCompile(`(?m)^([^/\n]*[^\w./])?` + path.Base(imported) + `\.[A-Z]`).MatchString(code) {
			header += fmt.Sprintf("import %q\n", imported)
		}
	}
	return header + code
}

func TestEverySnippetCompiles(t *testing.T) {
	imports := append(publicPackages(t), "context", "errors", "expvar", "fmt", "log", "log/slog", "net/http", "os", "sync", "time")
	config := types.Config{Importer: compiled(t, imports...), Error: func(err error) { t.Error(err) }}
	for _, s := range snippets(t, files(t, ".md")...) {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "snippet.go", s.source(imports), 0)
		if err != nil {
			t.Error(err)
			continue
		}
		_, _ = config.Check("snippet", positions, []*ast.File{file}, nil) // config.Error hears of each
	}
}

func TestTheREADMEsProgramSavesAWorld(t *testing.T) {
	files(t, ".go")
	dir := t.TempDir()
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "game.exe")
	if err := os.WriteFile(source, []byte(snippets(t, root+"/README.md")[0].code), 0o666); err != nil {
		t.Fatal(err)
	}
	goCommand(t, "build", "-o", program, source)
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	world, err := store.Open(filepath.Join(dir, "world.db"), &store.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	commits := world.Stats().LastCommit
	if err := world.Close(); err != nil || commits != 1 {
		t.Errorf("the world has %d commits, and closing it gave %v", commits, err)
	}
}
