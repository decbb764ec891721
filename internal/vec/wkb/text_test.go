package wkb

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
)

func TestText(t *testing.T) {
	const (
		one, two, nan = "000000000000f03f", "0000000000000040", "000000000000f87f"
		point         = "0101000000" + one + two
		bigPoint      = "00000000013ff0000000000000bfb999999999999a"
		collection    = "010700000001000000"
	)
	for binary, want := range map[string]string{
		point:                                    "POINT (1 2)",
		bigPoint:                                 "POINT (1 -0.1)",
		"01d1070000" + nan + nan + nan:           "POINT M EMPTY",
		"01b90b0000" + one + two + nan + one:     "POINT ZM (1 2 NaN 1)",
		"010400000002000000" + bigPoint + point:  "MULTIPOINT (1 -0.1, 1 2)",
		"01eb03000000000000":                     "POLYGON Z EMPTY",
		"01030000000100000001000000" + one + two: "POLYGON ((1 2))",
		collection + collection + point:          "GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POINT (1 2)))",

		"":                                       "",
		point + "00":                             "",
		point[:40]:                               "",
		"02" + point[2:]:                         "",
		"0108000000" + one + two:                 "",
		"0101000080" + one + two + one:           "", // PostGIS's flag for Z
		"0102000000ffffffff":                     "",
		"010500000001000000" + point:             "",
		"01ec03000001000000" + point:             "",
		strings.Repeat(collection, 1000) + point: "",
	} {
		got, ok := AppendText([]byte("x"), must.Get(hex.DecodeString(binary)))
		if string(got) != "x"+want || ok != (want != "") {
			t.Errorf("%.80s: got %q, %v; want %q", binary, got, ok, want)
		}
	}
}
