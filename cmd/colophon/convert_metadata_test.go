package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/inspect"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// peers has small files that other programs wrote, each named for its writer.
var peers, _ = filepath.Abs("testdata")

func newPeerShell(t *testing.T) shell {
	sh := newShell(t)
	must.Succeed(t, os.CopyFS(".", os.DirFS(peers)))
	return sh
}

func (sh shell) footer(path string) *parquet.FileMetaData {
	sh.Helper()
	f, err := inspect.Open(sh.Context(), strings.NewReader(sh.load(path)), nil)
	must.Succeed(sh.T, err)
	return f.Parquet
}

// arrow returns a file's Arrow schema, whose embedded pairs must be the footer's.
func (sh shell) arrow(path string) *arrow.Schema {
	sh.Helper()
	pairs := sh.table(path).Metadata()
	s, err := arrow.Decode(pairs[arrow.Key])
	must.Succeed(sh.T, err)
	for _, p := range s.Metadata {
		if pairs[p.Key] != p.Value {
			sh.Errorf("%s embeds %s=%s, and its footer has %s", path, p.Key, p.Value, pairs[p.Key])
		}
	}
	return s
}

// says checks that a pair of a file has each of the parts, whatever the spaces in it.
func (sh shell) says(path, key string, parts ...string) {
	sh.Helper()
	value := strings.ReplaceAll(sh.table(path).Metadata()[key], " ", "")
	for _, part := range parts {
		if !strings.Contains(value, part) {
			sh.Errorf("%s: %s lacks %s: %s", path, key, part, value)
		}
	}
}

func TestARangeIndexFollowsItsRows(t *testing.T) {
	sh := newPeerShell(t)
	sh.output("convert pandas-range.parquet same.parquet --compression zstd")
	sh.says("same.parquet", "pandas", `"start":2021`)
	sh.prints("sales\n30\n10\n20\n", "cat same.parquet --format csv")
	for _, out := range []string{"sorted.parquet", "sorted.carbondata"} {
		sh.ends(0, `index "year"`, "convert pandas-range.parquet --sort-by sales "+out)
		sh.prints("sales,year\n10,2022\n20,2023\n30,2021\n", "cat --format csv "+out)
	}
	sh.says("sorted.parquet", "pandas", `"index_columns":["year"]`)
	sh.arrow("sorted.parquet")
	sh.save("t/a.parquet", sh.load("sorted.parquet"))
	sh.save("t/b.parquet", sh.load("pandas-range.parquet"))
	sh.prints("sales\n20\n20\n", "cat t --where year=2023 --columns sales --format csv")

	sh.save("schema", "sales: int64")
	sh.ends(exitFailed, "column year: an input has this pandas index only as a range", "convert pandas-range.parquet o --sort-by sales --schema schema")
	sh.output("convert pandas-range.parquet o --sort-by sales --schema schema --lossy")
	sh.says("o", "pandas", `"index_columns":[]`)
}

func TestCategoriesKeepTheirOrderOrClaimNone(t *testing.T) {
	sh := newPeerShell(t)
	sh.output("convert pandas-ordered.parquet pandas-ordered.parquet kept --compression none --sort-by s")
	if !sh.arrow("kept").Fields[0].Dictionary.Ordered || !regexp.MustCompile(`(?s)small.{4}medium.{4}large.{4}unused`).MatchString(sh.load("kept")) {
		t.Error("the categories have lost their order")
	}
	sh.says("kept", "pandas", `"ordered":true`)
	sh.pipe("s\nhuge\n").output("convert pandas-ordered.parquet - more")
	if d := sh.arrow("more").Fields[0].Dictionary; d.Ordered || d.Index != arrow.Int32 {
		t.Errorf("with a new category: %+v", d)
	}
	sh.says("more", "pandas", `"numpy_type":"object","pandas_type":"unicode"`)
}

func TestAMergeKeepsZonesDurationsAndNullableIntegers(t *testing.T) {
	sh := newPeerShell(t)
	sh.output("convert pandas-types-2.parquet pandas-types-3.parquet pyarrow-owner.parquet all")
	f := sh.arrow("all").Fields
	if len(f) != 4 || f[0].Type.Zone != "Asia/Tokyo" || f[1].Type != (arrow.Type{Kind: arrow.Duration, Unit: arrow.Second}) {
		t.Errorf("%+v", f)
	}
	sh.says("all", "pandas", `"numpy_type":"Int64"`, `"timezone":"Asia/Tokyo"`, `"index_columns":[]`)
	sh.output("convert pandas-types-2.parquet pandas-types-3.parquet five")
	sh.says("five", "pandas", `"index_columns":[]`)

	sh.pipe("d\n90\n").output("convert - bare")
	sh.ends(exitFailed, "bare: column d: the type is int64 here, but duration(s) in five", "convert five bare o")
	sh.ends(exitFailed, "column d: the values are durations in s", "convert five o.carbondata")
	sh.save("schema", sh.output("schema five"))
	sh.ends(exitFailed, "bare: column d: the values are of no further type here, but durations in s", "convert five bare o --schema schema")
	sh.output("convert five bare o --schema schema --lossy")
	if got := sh.arrow("o").Fields[1].Type.Kind; got != arrow.Int {
		t.Errorf("under --lossy the kind is %d", got)
	}
}

func TestNewMetadataIsEmbeddedToo(t *testing.T) {
	sh := newPeerShell(t)
	sh.output("convert pyarrow-owner.parquet o --metadata owner=new")
	if got := sh.arrow("o").Metadata; !slices.Equal(got, []arrow.Pair{{Key: "owner", Value: "new"}}) {
		t.Error(got)
	}
	sh.output("convert pandas-range.parquet bare --metadata ARROW:schema= --metadata pandas=")
	if got := sh.table("bare").Metadata(); len(got) > 0 {
		t.Error(got)
	}
}

func TestAnyKeyOfMetadataSurvivesCarbonData(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.csv o.carbondata --metadata version=7 --metadata written_by=me")
	if got := sh.table("o.carbondata").Metadata(); !maps.Equal(got, map[string]string{"version": "7", "written_by": "me"}) {
		t.Error(got)
	}
}

func TestVariantsStayVariants(t *testing.T) {
	sh := newPeerShell(t)
	sh.save("schema", sh.output("schema duckdb-variant.parquet"))
	for _, flags := range []string{"", "--compression gzip", "--schema schema", "duckdb-variant.parquet"} {
		sh.output("convert duckdb-variant.parquet " + flags + " o --overwrite")
		if l := sh.footer("o").Schema[1].LogicalType; l == nil || l.Variant == nil {
			t.Errorf("%s: the annotation is %v", flags, l)
		}
	}
	sh.pipe(sh.output("cat o")).output("convert - again --schema schema")
	sh.prints(sh.output("cat o"), "cat again")
	sh.prints(sh.output("schema o"), "schema again")
	sh.save("plain", "v: struct<metadata: binary, value: binary>")
	sh.pipe(`{"v":{"metadata":"AQAA","value":"AA=="}}`).output("convert - struct --schema plain")
	sh.ends(exitFailed, "o: column v: the column is a VARIANT of version 1 here, but is a plain struct", "convert o struct bad")
	sh.output("convert duckdb-variant.parquet duckdb-variant-other.parquet both")
	sh.prints("v: variant not null\n", "schema both")
	rows := `{"v":{"a":1}}` + "\n" + `{"v":{"a":1,"b":"x"}}` + "\n" + `{"v":{"a":2,"b":"y"}}` + "\n"
	sh.prints(rows, "cat both")
	sh.save("unshredded", "v: variant")
	sh.output("convert duckdb-variant*.parquet all --schema unshredded")
	sh.prints(sh.output("cat duckdb-variant*.parquet"), "cat all")
	sh.pipe(rows).ends(exitFailed, "column v: the column is a VARIANT", "convert - bad.carbondata --schema unshredded")
	sh.ends(exitFailed, "column v: the column is a VARIANT", "convert o bad.carbondata")
	sh.prints("ok: 3 rows\n", "verify duckdb-variant*.parquet")
}

func TestMergedGeoParquet(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "g: binary")
	write := func(name, claims string) {
		sh.pipe(`{"g":"AQ=="}`).output("convert - --schema schema "+name, "--metadata",
			`geo={"version":"1.1.0","primary_column":"g","columns":{"g":{"encoding":"WKB",`+claims+`}}}`)
	}
	const crs = `"crs":{"id":{"authority":"EPSG","code":25832}}`
	write("a", crs+`,"geometry_types":["Point"],"bbox":[5,5,5,5],"orientation":"counterclockwise"`)
	write("b", crs+`,"geometry_types":["Polygon"],"bbox":[-1.5,6,9,9]`)
	write("wraps", crs+`,"geometry_types":[],"bbox":[170,0,-170,1]`)
	write("degrees", `"geometry_types":[]`)
	write("curved", crs+`,"geometry_types":[],"edges":"spherical"`)
	sh.save("more.jsonl", `{"g":"AQ=="}`)
	sh.output("convert more.jsonl bare --schema schema")
	for line, want := range map[string]string{
		"a b":          `{"bbox":[-1.5,5,9,9],` + crs + `,"encoding":"WKB","geometry_types":["Point","Polygon"]}`,
		"a wraps":      `{` + crs + `,"encoding":"WKB","geometry_types":[]}`,
		"a more.jsonl": `{` + crs + `,"encoding":"WKB","geometry_types":[]}`,
	} {
		for _, out := range []string{"o.parquet", "o.carbondata"} {
			sh.output("convert --overwrite " + line + " " + out)
			sh.says(out, "geo", `"g":`+want)
		}
	}
	sh.ends(exitFailed, "degrees: column g: the geometry has the reference system OGC:CRS84 here, but the reference system EPSG:25832", "convert a degrees bad")
	sh.ends(exitFailed, "column g: the geometry has spherical edges", "convert a curved bad")
	sh.ends(exitFailed, "EPSG:25832 here, but the reference system OGC:CRS84 in the given metadata", "convert a bad", "--metadata", "geo="+sh.table("degrees").Metadata()["geo"])
	sh.ends(exitFailed, "column g: only some of the inputs", "convert bare a bad")

	sh.save("keys", "footer_key "+footerKey)
	sh.output("convert a signed --encrypt-keys keys --plaintext-footer")
	if strings.Contains(sh.load("signed"), "bbox") {
		t.Error("a plaintext footer has the box of an encrypted column")
	}
}

func TestGeometriesKeepTheirParametersAndStatistics(t *testing.T) {
	paths, _ := filepath.Glob(sharedtest.Path(t, "parquet", "corpus", "geospatial", "*.parquet"))
	sh, boxes := newShell(t), 0
	for _, path := range paths {
		sh.save(filepath.Base(path), sh.load(path))
		sh.output("convert --overwrite --compression gzip", path, "o")
		was, now := sh.footer(path), sh.footer("o")
		leaf := slices.IndexFunc(was.Schema, func(e parquet.SchemaElement) bool {
			return e.LogicalType != nil && (e.LogicalType.Geometry != nil || e.LogicalType.Geography != nil)
		})
		if !now.Schema[leaf].LogicalType.Equal(was.Schema[leaf].LogicalType) {
			t.Errorf("%s: the type is %v", path, now.Schema[leaf])
		}
		if was.Schema[leaf].LogicalType.Geometry == nil || len(was.RowGroups) > 1 {
			continue
		}
		want, got := was.RowGroups[0].Columns[leaf-1].MetaData.GeospatialStatistics, now.RowGroups[0].Columns[leaf-1].MetaData.GeospatialStatistics
		boxes++
		if !got.Equal(want) {
			t.Errorf("%s: %v, and Arrow computed %v", path, got, want)
		}
	}
	if boxes < 4 {
		t.Errorf("%d boxes were compared", boxes)
	}
	sh.ends(exitFailed, "column geometry: the column is in ", "convert crs-default.parquet crs-projjson.parquet bad")
	sh.ends(exitFailed, "column geometry: the column is in ", "convert crs-projjson.parquet bad.carbondata")
}

func TestPairsThatValuesDependOnAreNotDropped(t *testing.T) {
	sh := newShell(t)
	const schema = "org.apache.spark.sql.parquet.row.metadata"
	for i, names := range []string{`["neg","pos"]`, `["pos","neg"]`} {
		sh.output(fmt.Sprint("convert trips.csv labels", i), "--metadata", `huggingface={"id":{"_type":"ClassLabel","names":`+names+`}}`)
	}
	sh.ends(exitFailed, "huggingface", "convert labels0 labels1 bad")
	sh.output("convert trips.csv intervals", "--metadata", schema+`={"fields":[{"name":"id","type":"interval day to second"}]}`)
	sh.output("convert intervals intervals o")
	sh.says("o", schema, "intervalday")
	sh.ends(exitFailed, "column id: the values depend on the pair", "convert intervals trips.parquet bad")
	sh.save("t/k=1/a", sh.load("intervals"))
	sh.ends(exitFailed, "column id: only the pair", "convert t bad")
}

func TestFieldIDsAreKeptUnlessInputsDisagree(t *testing.T) {
	sh := newShell(t)
	for name, schema := range map[string]string{
		"a": "same: bool id 1, s: struct<other: bool id 3> id 2, old: bool id 4, late: bool, t: struct<deep: bool id 7>",
		"b": "same: bool id 1, s: struct<other: bool id 5> id 2, new: bool id 4, late: bool id 6, top: bool id 7",
	} {
		sh.save("schema", schema)
		sh.pipe("{}").output("convert - --schema schema " + name)
	}
	sh.output("convert a b o")
	sh.prints("same: bool id 1\ns: struct<other: bool> id 2\nold: bool\nlate: bool id 6\nt: struct<deep: bool>\nnew: bool\ntop: bool\n", "schema o")
}

func TestSchemaGivesADecimalMoreDigits(t *testing.T) {
	sh := newPeerShell(t)
	sh.ends(exitFailed, "--schema", "convert decimal-over-precision.parquet o --compression zstd")
	for _, digits := range []string{"4", "30"} {
		sh.save("schema", "x: decimal("+digits+", 2)")
		sh.output("convert decimal-over-precision.parquet o --schema schema --overwrite")
		sh.prints("x\n12.34\n", "cat o --format csv")
	}
	for schema, message := range map[string]string{"y: bool": "column x: the table has this column", "x: decimal(9, 1)": `does not hold the decimal(3, 2) value "12.34"`} {
		sh.save("schema", schema)
		sh.ends(exitFailed, message, "convert decimal-over-precision.parquet bad --schema schema")
	}
}

func TestOtherWritersFaultsAreNotInherited(t *testing.T) {
	sh := newPeerShell(t)
	for _, name := range []string{"pyarrow-10-v2-counts.parquet", "pyarrow-5-categorical-null.parquet"} {
		sh.ends(exitFailed, name, "verify "+name)
		for _, flags := range []string{"", "--modern"} {
			sh.output("convert " + name + " o --overwrite " + flags)
			sh.output("verify o")
			sh.prints(sh.output("cat "+name), "cat o")
		}
	}
}

// With a dictionary and tiny pages, pyarrow lists a page of no values in the offset index.
func TestAnEmptyPageOfAListIsNoFault(t *testing.T) {
	sh := newPeerShell(t)
	sh.prints("ok: 3 rows\n", "verify pyarrow-empty-page.parquet")
	sh.prints(`{"l":[7]}`+"\n", "cat pyarrow-empty-page.parquet --offset 2")
}
