// Package shapefiles provides tables of many shapes, written by pyarrow, Polars and DuckDB.
package shapefiles

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
)

//go:embed make_shapes.py
var makeScript string

// Path returns that of a shape, or "" for the flights if they are absent.
func Path(name string) string {
	if name != "flights" {
		return filepath.Join(folder(), name)
	}
	if path, ok := lineitem.Flights(); ok {
		return path
	}
	return ""
}

// folder returns that of the shapes, which the first run fills. Go's source is the real text.
var folder = sync.OnceValue(func() string {
	dir := filepath.Join(lineitem.Dir(), "shapes")
	if _, err := os.Stat(filepath.Join(dir, "wide")); err != nil {
		root := strings.TrimSpace(string(measure.Must(exec.Command("go", "env", "GOROOT").Output())))
		cmd := exec.Command("python3", "-c", makeScript, lineitem.Dir(), filepath.Join(root, "src"))
		cmd.Stderr = os.Stderr
		measure.Check(cmd.Run())
	}
	return dir
})
