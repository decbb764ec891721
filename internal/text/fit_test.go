package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/vec/scalar"
)

func table(t *testing.T, width int, schema string, rows ...[]string) string {
	s := must.Get(ParseSchema(schema))
	b := column.NewBatch(s)
	for _, row := range rows {
		for c, cell := range row {
			must.Succeed(t, scalar.Append(&b.Columns[c], cell))
		}
		b.Len++
	}
	var out strings.Builder
	p := NewTable(&out, s, width)
	must.Succeed(t, p.Print(b))
	must.Succeed(t, p.Close())
	return out.String()
}

func TestATableFitsItsWidth(t *testing.T) {
	const schema = "note: string, n: int64, more: string, last: bool"
	row := []string{"東京東京東京東京東京", "123456789012345678", "x", "true"}
	for width, want := range map[int]string{
		0:  "note                                   n  more  last\n--------------------  ------------------  ----  ----\n東京東京東京東京東京  123456789012345678  x     true\n",
		48: "note                               n  more  last\n----------------  ------------------  ----  ----\n東京東京東京東…   123456789012345678  x     true\n",
		35: "note                              n\n---------------  ------------------\n東京東京東京東…  123456789012345678\ncolumns left out (2): more, last\n",
	} {
		if got := table(t, width, schema, row); got != want {
			t.Errorf("in %d cells:\n%swant:\n%s", width, got, want)
		}
	}
}

func TestALateWideNumberIsNotCut(t *testing.T) {
	var rows [][]string
	for range measuredRows {
		rows = append(rows, []string{"1", strings.Repeat("a", 50)})
	}
	got := table(t, 30, "n: int64, s: string", append(rows, []string{"1234567890", strings.Repeat("b", 50)})...)
	if want := "\n1234567890  " + strings.Repeat("b", 17) + "…\n"; !strings.HasSuffix(got, want) {
		t.Errorf("it ends with %q", got[len(got)-80:])
	}
}

func TestCutKeepsCharactersWhole(t *testing.T) {
	for _, c := range []struct {
		whole string
		cells int
	}{{"e\u0301", 1}, {"東", 2}, {"👨‍👩‍👧", 2}, {"👍🏽", 2}, {"🇳🇴", 2}, {"❤️", 2}, {"\u1112\u1161\u11ab", 2}} {
		for width := 1; width < 3*c.cells; width++ {
			want := strings.Repeat(c.whole, (width-1)/c.cells) + "…"
			if got := string(cut([]byte(strings.Repeat(c.whole, 3)), width)); got != want {
				t.Errorf("in %d cells: %q, want %q", width, got, want)
			}
		}
	}
}

func TestNoLineIsTooWide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "東", "e\u0301", "👍🏽", "\n"}
	for width := 1; width < 70; width++ {
		rows := make([][]string, measuredRows+20)
		for i := range rows {
			most := 1 + max(i-measuredRows, 1)
			word := strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(3*most))
			rows[i] = []string{word, strings.Repeat("1", 1+random.IntN(min(most, 18))), word, word}
		}
		for line := range strings.Lines(table(t, width, "a: string, n: int64, a_rather_long_name_of_a_column: string, z: string", rows...)) {
			if displayWidth([]byte(line))-1 > width {
				t.Fatalf("in %d cells: %q", width, line)
			}
		}
	}
}
