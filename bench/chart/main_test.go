package main

import (
	"os"
	"strings"
	"testing"

	"github.com/colophon/colophon/bench/internal/measure"
)

func TestTheChartShowsTheCurrentFigures(t *testing.T) {
	want := draw(string(measure.Must(os.ReadFile("../../docs/benchmarks.md"))))
	if !strings.Contains(want, ">lineitem<") || !strings.Contains(want, ">worst<") {
		t.Fatalf("the table of shapes was not found:\n%s", want)
	}
	if string(measure.Must(os.ReadFile("../../docs/speed.svg"))) != want {
		t.Error("docs/speed.svg is stale; the package's comment has the command that draws it")
	}
}
