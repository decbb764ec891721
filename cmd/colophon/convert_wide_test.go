package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// joined returns a pattern filled in for each of n columns.
func joined(n int, pattern string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

// Allocation stands in for time, which a test cannot rely on.
func TestConvertAllocatesInProportionToColumns(t *testing.T) {
	allocated := func(n int) map[string]uint64 {
		sh := newShell(t)
		sh.save("a.csv", joined(n, "C#")+"\n"+joined(n, "#")+"\n")
		sh.save("twice.csv", joined(n, "c")+"\n"+joined(n, "#")+"\n")
		sh.save("text.jsonl", "{"+joined(n, `"C#":"x"`)+"}\n")
		sh.save("s.jsonl", `{"s":{`+joined(n, `"a#":1,"b#":2`)+"}}\n")
		sh.save("t.jsonl", `{"s":{`+joined(n, `"c#":1,"b#":2`)+"}}\n")
		bytes := map[string]uint64{}
		for _, c := range []struct {
			line   string
			status int
		}{
			{"convert a.csv a.parquet", 0},
			{"convert twice.csv twice.parquet", 0},
			{"convert text.jsonl text.parquet", 0},
			{"convert s.jsonl s.parquet", 0},
			{"convert t.jsonl t.parquet", 0},
			{"convert a.parquet a.carbondata", 0},
			{"convert a.carbondata b.parquet --bloom " + joined(n, "C#"), 0},
			{"convert a.parquet a.parquet copied.parquet", 0},
			{"convert s.parquet t.parquet merged.parquet", 0},
			{"convert a.parquet text.parquet conflict.parquet", 1},
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			status, _, stderr := sh.run(c.line)
			runtime.ReadMemStats(&after)
			name, _, _ := strings.Cut(c.line, " --")
			if status != c.status {
				t.Fatalf("%s: status %d: %.300s", name, status, stderr)
			}
			bytes[name] = after.TotalAlloc - before.TotalAlloc
		}
		return bytes
	}
	few, many := allocated(250), allocated(2000)
	for name := range few {
		if many[name] > 16*few[name] {
			t.Errorf("%s: %d bytes, and %d for 8 times the columns", name, few[name], many[name])
		}
	}
}
