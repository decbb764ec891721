package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func TestMetaAndPagesOnTheCorpora(t *testing.T) {
	files, _ := filepath.Glob(sharedtest.Path(t, "parquet", "corpus", "*.parquet"))
	deeper, _ := filepath.Glob(sharedtest.Path(t, "parquet", "corpus", "*", "*.parquet"))
	files = append(files, deeper...)
	folders, _ := filepath.Glob(sharedtest.Path(t, "carbondata", "corpus", "*", "*.carbondata"))
	if len(files) < 50 || len(folders) < 40 {
		t.Fatalf("%d and %d files", len(files), len(folders))
	}
	for _, path := range folders {
		files = append(files, filepath.Dir(path))
	}
	sh := newShell(t)
	for i, path := range files {
		if testmode.Omits(i) {
			continue
		}
		for _, command := range []string{"meta", "pages"} {
			if text := sh.output(command, path); !strings.Contains(text, path) {
				t.Errorf("%s %s prints\n%s", command, path, text)
			}
			if text := sh.output(command+" --json", path); !json.Valid([]byte(text)) {
				t.Errorf("%s --json %s prints\n%s", command, path, text)
			}
		}
	}
}

func TestThrift(t *testing.T) {
	sh := newShell(t)
	sh.save("p.thrift", "enum E { A = 1 } struct P { 1: E e, 3: list<string> names }")
	sh.save("p.bin", "\x15\x02\x29\x18\x02h\x1b\x11\x00")
	sh.prints(`     0  15 02                    1: i32 = 1
     2  29 18                    3: list<binary> of 1
     4  02 68 1b                   [0]: binary = 0x681b
     7  11                       4: bool = true
     8  00                       stop
`, "thrift p.bin")
	sh.prints(`     0  15 02                    1 e: E = A (1)
     2  29 18                    3 names: list<binary> of 1
     4  02 68 1b                   [0]: string = 0x681b
     7  11                       4 (not in the IDL): bool = true
     8  00                       stop
`, "thrift p.bin --idl p.thrift --type P")
	sh.pipe("\x15\x02\x29\x18\x09h").ends(1, "offset 6: unexpected EOF", "thrift -")
	sh.ends(2, "has no struct Q; it has [P]", "thrift p.bin --idl p.thrift --type Q")
}

func TestMetaOfALargeFileIsBriefAndItsAdviceWorks(t *testing.T) {
	sh := newShell(t)
	sh.pipe(numbers(100_000)).output("convert - t --row-group-size 32K --compression none")
	got := sh.output("meta t")
	for _, want := range []string{"in order    id\n", "nothing is compressed\n    convert --compression zstd\n", "rows each", "order of id\n", "--all lists the "} {
		if !strings.Contains(got, want) || strings.Count(got, "\n") > 30 {
			t.Errorf("it is long, or lacks %q:\n%s", want, got)
		}
	}
	if all := sh.output("meta t --all"); !strings.Contains(all, "\nrow group 50: ") {
		t.Errorf("--all printed %s", all)
	}
	sh.output("convert t t packed --row-group-size 32K --compression gzip --bloom id")
	if got := sh.output("meta packed"); !strings.Contains(got, "convert --row-group-size 64M --compression zstd\n") {
		t.Errorf("the advice would go back to Snappy:\n%s", got)
	}
	sh.output("convert t u --compression zstd --modern --row-group-size 64M")
	if got := sh.output("meta u"); strings.Contains(got, "To make it") || len(sh.load("u")) > len(sh.load("t"))/2 {
		t.Errorf("after the advice:\n%s", got)
	}
}
