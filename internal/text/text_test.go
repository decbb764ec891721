package text_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/text"
)

func TestEveryByteInAJSONString(t *testing.T) {
	for c := range 256 {
		for at := range 17 {
			s := []byte(strings.Repeat("a", 17))
			s[at] = byte(c)
			quoted := text.AppendJSONString(nil, s)
			var back string
			if err := json.Unmarshal(quoted, &back); err != nil || back != strings.ToValidUTF8(string(s), "\ufffd") {
				t.Fatalf("%q printed as %s: %v", s, quoted, err)
			}
			if (c < ' ' || c >= 0x7f) && bytes.Equal(quoted[1:len(quoted)-1], s) {
				t.Fatalf("%q was printed raw", s)
			}
		}
	}
}

func TestThreadsDoNotChangeTheText(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 3))
		o := randtable.Options{Depth: 2}
		s := randtable.Schema(r, o)
		b := randtable.Batch(r, s, 1+r.IntN(2000), o)
		if seed == 0 { // more text than a helper takes
			s, _ = text.ParseSchema("s: string")
			for b = column.NewBatch(s); b.Len < 1000; b.Len++ {
				b.Columns[0].AppendString(strings.Repeat(string(rune('a'+b.Len%26)), 10_000))
			}
		}
		var out [2]bytes.Buffer
		for i, threads := range []int{1, 4} {
			for _, p := range []text.Printer{text.NewJSONLines(&out[i], s, threads), text.NewCSV(&out[i], s, text.CSVOptions{Threads: threads})} {
				if err := errors.Join(p.Print(b), p.Close()); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !bytes.Equal(out[0].Bytes(), out[1].Bytes()) || bytes.Count(out[0].Bytes(), []byte("\n")) <= 2*b.Len {
			t.Errorf("seed %d: %d bytes on one thread, %d on four", seed, out[0].Len(), out[1].Len())
		}
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	s, _ := text.ParseSchema("name: string, n: int64")
	b := column.NewBatch(s)
	for _, name := range []string{"京都", "e\u0301", "null", ""} {
		b.Columns[0].AppendString(name)
	}
	b.Columns[0].AppendNull()
	column.Append[int64](&b.Columns[1], 1, -20, 3, 4, 5)
	b.Len = 5
	var out strings.Builder
	p := text.NewTable(&out, s, 0)
	want := "name      n\n------  ---\n京都      1\ne\u0301       -20\n\"null\"    3\n\"\"        4\nnull      5\n"
	if err := errors.Join(p.Print(b), p.Close()); err != nil || out.String() != want {
		t.Errorf("got\n%swant\n%s%v", &out, want, err)
	}
}

func TestParseSchema(t *testing.T) {
	s, err := text.ParseSchema("\ufeff# trips\r\nID: INT64 Not Null id 3, id: decimal(9)\r\n\"a b\": map<string not null, list<timestamp>> # note\n")
	if want := "ID: int64 not null id 3\nid: decimal(9, 0)\n\"a b\": map<string not null, list<timestamp(us)>>\n"; err != nil || s.String() != want {
		t.Errorf("got %v, %v", s, err)
	}
	for source, message := range map[string]string{
		"":                   "no columns",
		"a: int64\nb: int":   `line 2: expected a type such as bool`,
		"a b: int64":         "a name with spaces or signs goes in double quotes",
		"a: list<int8":       `expected ">", found the end`,
		"a: time(s)":         "expected ms, us or ns",
		"a: decimal(2, 3)":   "a scale from 0 to the precision",
		"a: int8, a: int8":   "two columns have this name",
		"\xff\xfea\x00:\x00": "not UTF-8",
	} {
		if _, err := text.ParseSchema(source); !errors.Is(err, fault.ErrSchema) || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: %v, want %q", source, err, message)
		}
	}
	if _, err := text.ParseSchema("a: " + strings.Repeat("list<", 1e6)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("deep nesting: %v", err)
	}
}
