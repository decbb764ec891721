// Package metadata has pandas, pyarrow, fastparquet, Polars and DuckDB write files,
// and read what convert makes of them.
package metadata

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

func TestMeaningSurvivesConvert(t *testing.T) {
	if exec.Command("python3", "-c", "import duckdb, fastparquet, pandas, polars, pyarrow").Run() != nil {
		sharedtest.Missing(t, "python3 with duckdb, fastparquet, pandas, polars and pyarrow")
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "github.com/colophon/colophon/cmd/colophon").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "python3", "-B", "rewrites.py")
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(`Ran [1-9]\d+ tests`).Match(out) {
		t.Fatalf("%v\n%s", err, out)
	}
}
