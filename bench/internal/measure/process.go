package measure

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Command returns a Case.Self that runs a program, which reads input and prints
// the nanoseconds that the job took it.
func Command(input []byte, program *exec.Cmd) func() time.Duration {
	return func() time.Duration {
		cmd := exec.Command(program.Args[0], program.Args[1:]...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
		return time.Duration(Must(strconv.ParseInt(strings.TrimSpace(string(Must(cmd.Output()))), 10, 64)))
	}
}

// Cargo returns the command that runs the Rust program in dir, which it builds outside the tree.
func Cargo(dir string, args ...string) *exec.Cmd {
	target := filepath.Join(Must(os.UserCacheDir()), "colophon-cargo")
	run := []string{"run", "--quiet", "--release", "--manifest-path", filepath.Join(dir, "Cargo.toml"), "--target-dir", target, "--"}
	return exec.Command("cargo", append(run, args...)...)
}
