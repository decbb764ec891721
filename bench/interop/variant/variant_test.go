// Package variant has DuckDB write variants and geometries for colophon, and read those that it writes.
package variant

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

func TestDuckDB(t *testing.T) {
	if exec.Command("python3", "-c", "import duckdb, pyarrow").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb and pyarrow")
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "github.com/colophon/colophon/cmd/colophon").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "python3", "-B", "duck.py")
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(`Ran [1-9]\d* tests`).Match(out) {
		t.Fatalf("%v\n%s", err, out)
	}
}
