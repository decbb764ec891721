// Package javasdk runs small Java programs against Apache CarbonData's SDK,
// which Maven fetches.
package javasdk

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed pom.xml
var pom []byte

// ErrMissing reports that Java or Maven is not installed.
var ErrMissing = errors.New("java, javac and mvn must be on PATH")

// classPath returns the SDK's jars. It asks Maven only the first time.
func classPath(work string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, fmt.Sprintf("colophon-carbondata-%.6x.classpath", sha256.Sum256(pom)))
	if known, err := os.ReadFile(cache); err == nil && allExist(string(known)) {
		return string(known), nil
	}
	project := filepath.Join(work, "pom.xml")
	if err := os.WriteFile(project, pom, 0o644); err != nil {
		return "", err
	}
	if err := run("mvn", "-q", "-B", "-f", project, "dependency:build-classpath", "-Dmdep.outputFile="+cache); err != nil {
		return "", err
	}
	jars, err := os.ReadFile(cache)
	return string(jars), err
}

func allExist(list string) bool {
	for _, jar := range filepath.SplitList(list) {
		if _, err := os.Stat(jar); err != nil {
			return false
		}
	}
	return list != ""
}

func run(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

// A Program is a running JVM that answers one request a line. An answer is some
// lines, and then "#ok" or "#error MESSAGE".
type Program struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Start compiles a source file into the folder work, and runs its class.
func Start(work, source string, jvmFlags []string, args ...string) (*Program, error) {
	for _, tool := range []string{"java", "javac", "mvn"} {
		if _, err := exec.LookPath(tool); err != nil {
			return nil, ErrMissing
		}
	}
	jars, err := classPath(work)
	if err != nil {
		return nil, err
	}
	extra, err := prepare(work, jars)
	if err != nil {
		return nil, err
	}
	if err := run("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", work, source, extra); err != nil {
		return nil, err
	}
	flags := append([]string{"-cp", work + string(filepath.ListSeparator) + jars, "-Djava.io.tmpdir=" + work}, jvmFlags...)
	for _, pkg := range []string{"java.nio", "sun.nio.ch", "java.lang", "java.util", "jdk.internal.ref"} {
		flags = append(flags, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	flags = append(flags, strings.TrimSuffix(filepath.Base(source), ".java"))
	p := &Program{cmd: exec.Command("java", append(flags, args...)...)}
	p.cmd.Dir = work
	p.in, err = p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = bufio.NewReader(out)
	return p, p.cmd.Start()
}

// A Refusal is an exception that the Java program reported.
type Refusal string

func (r Refusal) Error() string { return "Java: " + string(r) }

// Ask sends the fields of one request, and returns the lines of the answer.
func (p *Program) Ask(fields ...string) (answer []byte, err error) {
	if _, err := fmt.Fprintln(p.in, strings.Join(fields, "\t")); err != nil {
		return nil, err
	}
	for {
		line, err := p.out.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("the JVM has ended: %w", err)
		}
		if message, failed := bytes.CutPrefix(line, []byte("#error ")); failed {
			return nil, Refusal(bytes.TrimSpace(message))
		}
		if string(bytes.TrimSpace(line)) == "#ok" {
			return answer, nil
		}
		answer = append(answer, line...)
	}
}

// Close ends the program's input, and waits for it to exit.
func (p *Program) Close() error { return errors.Join(p.in.Close(), p.cmd.Wait()) }
