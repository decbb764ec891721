// Protocols times the three protocols beside apache/thrift, and the binary one beside
// code written by hand on cloudwego/gopkg too. It needs Apache's compiler: it builds
// testdata/suite on the code that both compilers generate, and runs it with the same
// flags. With -o FILE it only builds it.
package main

import (
	"log"
	"os"
	"os/exec"

	"github.com/colophon/colophon/bench/internal/apacherpc"
)

func main() {
	if err := build(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func build(args []string) error {
	dir, err := os.MkdirTemp("", "bench-protocols")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, command := range [][]string{
		{"go", "-C", "..", "run", "./cmd/thriftgen", "-out", dir, "-package", "ours", "bench/protocols/messages.thrift"},
		{"thrift", "-out", dir, "--gen", "go:package=theirs", "protocols/messages.thrift"},
		{"thrift", "-out", dir, "--gen", "go:package=theirparquet", "../idl/parquet.thrift"},
	} {
		if err := run(command[0], command[1:]...); err != nil {
			return err
		}
	}
	suite, err := apacherpc.Build(dir, "protocols/testdata/suite")
	if err != nil {
		return err
	}
	if len(args) == 2 && args[0] == "-o" {
		return os.Rename(suite, args[1])
	}
	return run(suite, args...)
}
