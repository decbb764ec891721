package main

import (
	"fmt"
	"testing"

	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func TestCorpusReadsBackFromItsPrint(t *testing.T) {
	keys := map[string]string{}
	for _, line := range sharedtest.ParquetList(t, "keys.tsv") {
		keys[line[0]] += line[1] + "\t" + line[2] + "\t" + line[4] + "\n"
	}
	for i, line := range sharedtest.ParquetList(t, "manifest.tsv") {
		name, expect := line[0], line[1]
		if expect != "rows" || testmode.Omits(i) {
			continue
		}
		in := []string{sharedtest.Path(t, "parquet", "corpus", name)}
		t.Run(name, func(t *testing.T) {
			sh := newShell(t)
			if keys[name] != "" {
				sh.save("keys", keys[name])
				in = append(in, "--keys", "keys")
			}
			sh.save("schema", sh.output("schema", in...))
			want := sh.output("cat", in...)
			for format, printed := range map[string]string{"jsonl": want, "csv": sh.output("cat --format csv", in...)} {
				sh.pipe(printed).ends(0, "", "convert - "+format+".parquet --schema schema")
				if err := rowtest.Compare([]byte(want), []byte(sh.output("cat "+format+".parquet"))); err != nil {
					t.Errorf("through %s: %v", format, err)
				}
			}
		})
	}
}

func TestConvertTakesTheLayoutFromFlagsThenTextThenName(t *testing.T) {
	sh := newShell(t)
	const ambiguous = "a,b|c\td\nw,x|y\tz\n"
	for i, c := range []struct{ name, text, flags, want string }{
		{"a.tsv", "Last, First, Title\tage\nBerg, Liv, Dr\t5\n", "", `{"Last, First, Title":"Berg, Liv, Dr","age":5}`},
		{"a.TAB", ambiguous, "--from csv", `{"a,b|c":"w,x|y","d":"z"}`},
		{"a.psv", ambiguous, "", `{"a,b":"w,x","c\td":"y\tz"}`},
		{"a.tsv", "sep=|\n" + ambiguous, "", `{"a,b":"w,x","c\td":"y\tz"}`},
		{"a.tsv", "sep=|\n" + ambiguous, "--delimiter ,", `{"a":"w","b|c\td":"x|y\tz"}`},
		{"a.csv", "1,2\n3,4\n", "--skip 0", `{"1":3,"2":4}`},
		{"a.csv", "genres\nAction|Comedy\n", "--skip 0", `{"genres":"Action|Comedy"}`},
		{"a.csv", "399.5,74.25\n", "--no-header", `{"column_1":399.5,"column_2":74.25}`},
		{"a.csv", "[mm],b\n1,2\n", "", `{"[mm]":1,"b":2}`},
		{"a.json", "{\n  \"a\": 1\n}\n", "", `{"a":1}`},
		{"unnamed", "\ufeff[\n  {\n    \"a\": 1\n  }\n]\n", "", `{"a":1}`},
	} {
		out := fmt.Sprint(i, ".parquet")
		sh.save(c.name, c.text)
		sh.ends(0, "", "convert "+c.name+" "+out+" "+c.flags)
		sh.prints(c.want+"\n", "cat "+out)
	}
	sh.save("commas.tsv", "a,b\nx,y\n")
	sh.ends(0, "there is one column; --delimiter", "convert commas.tsv commas.parquet")
	sh.save("a.schema", "a: int8")
	sh.pipe("[ ]\n").ends(0, "", "convert - empty.parquet --schema a.schema")
	sh.prints("ok: 0 rows\n", "verify empty.parquet")
}

func TestConvertRefusesTextFlagsThatNoInputUses(t *testing.T) {
	sh := newShell(t)
	sh.save("a.jsonl", `{"a":1}`)
	sh.save("folder/a.parquet", sh.load("trips.parquet"))
	for _, flag := range []string{"--delimiter ;", "--skip 1", "--no-header", "--keep-blank-rows", "--null NA", "--decimal-mark ,"} {
		sh.ends(exitUsage, "is for CSV", "convert a.jsonl out.parquet "+flag)
	}
	sh.ends(exitUsage, "--date-order is for CSV and JSON", "convert trips.parquet out.parquet --date-order dmy")
	sh.ends(exitUsage, "--from is for files of text", "convert folder out.parquet --from csv")
}

func TestTextThatHasAMagicIsText(t *testing.T) {
	sh := newShell(t)
	for text, delimiter := range map[string]string{"PARENT,b\n1,\x1b[0m\n": ",", "a\x01b\n1\x01SPARE": "\x01"} {
		sh.pipe(text).output("convert - t --overwrite --delimiter " + delimiter)
	}
	sh.pipe("PAR1").ends(exitFailed, "Parquet", "convert - bad")
}
