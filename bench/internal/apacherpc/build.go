// Package apacherpc builds programs on the code that Apache's Thrift compiler
// generates for the test service. That code is not kept in the repository, so
// the programs that import it lie under testdata, where go build ./... does not
// look. They find it at this package's path plus /testdata/gen/.
package apacherpc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const self = "github.com/colophon/colophon/bench/internal/apacherpc"

// ErrNoCompiler means that Apache's compiler is not installed.
var ErrNoCompiler = errors.New("thrift (Apache's compiler, 0.22 or later) is not on PATH")

func run(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func folder() (string, error) { return run("go", "list", "-f", "{{.Dir}}", self) }

// Generate runs Apache's compiler, with the given --gen option, into dir.
func Generate(dir, language string) error {
	if _, err := exec.LookPath("thrift"); err != nil {
		return ErrNoCompiler
	}
	here, err := folder()
	if err == nil {
		_, err = run("thrift", "-r", "-out", dir, "--gen", language, filepath.Join(here, "../../../internal/testkit/rpctest/probe.thrift"))
	}
	return err
}

// Build compiles a main package, named by its path within the bench module, in
// the scratch folder dir. It returns the program's path.
func Build(dir, pkg string) (string, error) {
	if err := Generate(dir, "go:skip_remote,package_prefix="+self+"/testdata/gen/"); err != nil {
		return "", err
	}
	here, err := folder()
	if err != nil {
		return "", err
	}
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.go"))
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for _, file := range files {
		replace[filepath.Join(here, "testdata", "gen", strings.TrimPrefix(file, dir))] = file
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "program.exe")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err == nil {
		err = os.WriteFile(overlay, text, 0o666)
	}
	if err == nil {
		_, err = run("go", "build", "-overlay", overlay, "-o", program, filepath.Join(here, "../..", pkg))
	}
	return program, err
}
