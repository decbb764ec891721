package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
)

var packageName = regexp.MustCompile("`([a-z/]+)`")

// TestImportsGoDown compares the product's imports with the table in architecture.md.
func TestImportsGoDown(t *testing.T) {
	rows := map[string]int{}
	for i, line := range strings.Split(read(t, "architecture.md"), "\n") {
		if cells := strings.Split(line, "|"); len(cells) == 4 {
			for _, m := range packageName.FindAllStringSubmatch(cells[1], -1) {
				rows[m[1]] = i
			}
		}
	}
	// place returns the entry that a package is, or lies under.
	place := func(path string) string {
		for path = strings.TrimPrefix(path, module); rows[path] == 0 && strings.Contains(path, "/"); {
			path = path[:strings.LastIndex(path, "/")]
		}
		return path
	}
	formats := map[string]bool{"internal/parquet": true, "internal/carbon": true}
	list := output(t, "go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "../compact/...", "../gen/parquet", "../columnar/...", "../cmd/colophon")
	for line := range strings.Lines(list) {
		paths := strings.Fields(line)
		if len(paths) == 0 || strings.HasPrefix(paths[0], module+"internal/thrift/") {
			continue
		}
		from := place(paths[0])
		if rows[from] == 0 {
			t.Errorf("the table lacks %s", paths[0])
		}
		for _, path := range paths[1:] {
			if to := place(path); strings.HasPrefix(path, module) && rows[to] != 0 && (rows[to] < rows[from] || to != from && formats[to] && formats[from]) {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if strings.HasPrefix(path, module+"internal/testkit/") {
				t.Errorf("%s imports %s, which is for tests", paths[0], path)
			}
		}
	}
}

func TestInternalHasFewEntries(t *testing.T) {
	entries := must.Get(os.ReadDir("../internal"))
	if len(entries) > 14 {
		t.Errorf("there are %d", len(entries))
	}
	page := read(t, "architecture.md")
	for _, e := range entries {
		if !strings.Contains(page, "`internal/"+e.Name()) {
			t.Errorf("architecture.md lacks internal/%s", e.Name())
		}
	}
}

func TestOneFileListsTheFormats(t *testing.T) {
	importsFormat := regexp.MustCompile(`"` + module + `internal/(parquet|carbon)\b`)
	allowed := regexp.MustCompile(`^\.\./(internal/(parquet|carbon|describe|testkit)/|internal/table/formats\.go)|_test\.go$`)
	for _, root := range []string{"../cmd", "../columnar", "../internal"} {
		must.Succeed(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".go" && !allowed.MatchString(filepath.ToSlash(path)) && importsFormat.MatchString(read(t, path)) {
				t.Errorf("%s imports a format", path)
			}
			return err
		}))
	}
}
