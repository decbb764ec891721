package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCompletionHasEveryFlag(t *testing.T) {
	sh := newShell(t)
	for name := range strings.FieldsSeq(shells) {
		script := sh.output("completion " + name)
		for _, c := range commands {
			for _, o := range optionsOf(c) {
				if !strings.Contains(script, o.name) || strings.ContainsAny(o.about, `[]\`) { // zsh and fish would need those escaped
					t.Errorf("%s: %s --%s: %s", name, c.name, o.name, o.about)
				}
			}
		}
	}
	sh.ends(exitUsage, "bash zsh fish", "completion tcsh")
}

func TestBashCompletes(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	script := newShell(t).output("completion bash")
	for line, want := range map[string]string{
		"conv": "convert", "head --col": "--columns", "cat x --format j": "jsonl", "convert --to = c": "carbondata csv", "completion z": "zsh", "cat tr": "",
	} {
		ask := "COMP_WORDS=(colophon " + line + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _colophon; printf %s \"${COMPREPLY[*]}\""
		cmd := exec.Command(bash)
		cmd.Stdin = strings.NewReader(script + ask)
		got, err := cmd.CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
}

func TestBashCompletesPartitionFolders(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	sh := newShell(t)
	sh.save("t/k=1/j=two/a b.parquet", "")
	script := sh.output("completion bash")
	// Bash replaces only what follows the last equals sign that is not escaped.
	for path, want := range map[string]string{
		"t/k=": "1/", "t/k=1/": "1/j=two/", "t/k=1/j=t": "two/", "t/k=1/j=two/a": "two/a b.parquet",
		`t/k=1/j\=two/`: "1/j=two/a b.parquet", `t/k\=1/`: "",
	} {
		cmd := exec.Command(bash)
		cmd.Stdin = strings.NewReader(script + "COMP_WORDBREAKS=' ='; COMP_LINE='colophon cat " + path + "'; COMP_POINT=${#COMP_LINE}; " +
			"COMP_WORDS=(${COMP_LINE//=/ = }); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _colophon; printf %s \"${COMPREPLY[*]}\"")
		got, err := cmd.CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}
