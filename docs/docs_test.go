// Package docs tests the manual: its commands, its snippets, its links and the listing of the API.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// bin is a folder with both commands.
var bin string

func TestMain(m *testing.M) {
	var err error
	bin, err = os.MkdirTemp("", "colophon-docs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/...").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

func read(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(b), "\r\n", "\n")
}

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob("*.md")
	for _, path := range append(pages, "../README.md", "../CHANGELOG.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, read(t, path)) })
	}
}

// fence matches a block's file name, if a comment gives it one, its language and its text.
var fence = regexp.MustCompile("(?ms)(?:^<!-- file: (\\S+) -->\n+)?^```(\\w*)\n(.*?)^```$")

// TestCommands runs each page's console blocks in order, in a folder that has a
// copy of testdata and the page's named blocks.
func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../testdata")); err != nil {
			t.Fatal(err)
		}
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if name := block[1]; name != "" {
				path := filepath.Join(dir, name)
				os.MkdirAll(filepath.Dir(path), 0o755)
				if err := os.WriteFile(path, []byte(block[3]), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if block[2] == "console" {
				for _, step := range strings.Split("\n"+block[3], "\n$ ")[1:] {
					runStep(t, dir, step)
				}
			}
		}
	})
}

var commandEnd = regexp.MustCompile(`[^\\](\n|$)`)

// runStep runs the command that starts step, and expects the rest as its output.
// There, the line "..." stands for any lines.
func runStep(t *testing.T, dir, step string) {
	end := commandEnd.FindStringIndex(step)[1]
	cmd := exec.Command("bash", "-c", step[:end])
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.Output()
	pattern := "^"
	for line := range strings.Lines(strings.TrimRight(step[end:], "\n")) {
		line = strings.TrimRight(line, " \n")
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line) + ` *\n`
		}
	}
	showsFailure := strings.Contains(step[:end], "2>&1") || strings.Contains(step[:end], "-compat")
	if err != nil && !showsFailure || !regexp.MustCompile(pattern+`\s*$`).Match(out) {
		t.Errorf("$ %s\ngave %v\n%s%s", step, err, out, &stderr)
	}
}

func TestGoSnippetsAreExcerptsOfCompiledCode(t *testing.T) {
	var code []string
	filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			code = append(code, strings.Join(strings.Fields(read(t, path)), " "))
		}
		return err
	})
	all := strings.Join(code, "\n")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if block[2] == "go" && !strings.Contains(all, strings.Join(strings.Fields(block[3]), " ")) {
				t.Errorf("no Go file has\n%s", block[3])
			}
		}
	})
}

var (
	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notAnchor = regexp.MustCompile(`[^\w\- ]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, m := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			_, err := os.Stat(target)
			found := err == nil && m[2] == ""
			if err == nil && !found {
				for _, h := range heading.FindAllStringSubmatch(read(t, target), -1) {
					found = found || strings.ReplaceAll(notAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
				}
			}
			if !found {
				t.Errorf("%s leads nowhere", m[0])
			}
		}
		if page := "docs/" + path; !strings.HasPrefix(path, "..") && !strings.Contains(read(t, "../README.md"), page) {
			t.Errorf("the README does not list %s", page)
		}
	})
}
