package thrift

import (
	"os"
	"os/exec"
	"testing"

	"github.com/colophon/colophon/bench/internal/apacherpc"
)

func TestTheJSONOfApachesStructsIsRead(t *testing.T) {
	if _, err := exec.LookPath("thrift"); err != nil && os.Getenv("CI") == "" {
		t.Skip(apacherpc.ErrNoCompiler)
	}
	run := func(name string, args ...string) {
		if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
	}
	dir := t.TempDir()
	run("go", "-C", "../../..", "run", "./cmd/thriftgen", "-out", dir, "-package", "ours", "bench/interop/thrift/testdata/json/record.thrift")
	run("thrift", "-out", dir, "--gen", "go:package=theirs", "testdata/json/record.thrift")
	program, err := apacherpc.Build(dir, "interop/thrift/testdata/json")
	if err != nil {
		t.Fatal(err)
	}
	run(program)
}
