package main

import (
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

func TestConvertChoosesRowsAndColumns(t *testing.T) {
	sh := newShell(t)
	const choice, want = " --where fare>50 --columns rider,id", "rider,id\n\"Berg, Liv\",12\n"
	for _, in := range []string{"trips.parquet", "trips.csv"} {
		for _, out := range []string{"o.parquet", "o.carbondata", "o.csv", "o.tsv", "o.jsonl", "o.ndjson", "o.csv.gz"} {
			sh.output("convert --overwrite " + in + " " + out + choice + " --where id>11")
			sh.prints(want, "cat --format csv "+out)
		}
	}
	for name, want := range map[string]string{"o.csv": want, "o.tsv": "rider\tid\n\"Berg, Liv\"\t12\n", "o.jsonl": `{"rider":"Berg, Liv","id":12}` + "\n"} {
		if got := sh.load(name); got != want {
			t.Errorf("%s has %q", name, got)
		}
	}
	sh.output("convert trips.parquet some --where id>10") // whose only row group could be copied
	sh.prints("2\n", "count some")
	sh.ends(exitFailed, "colophon: filter", "convert trips.parquet none --where idd>1")
}

func TestTextAppearsWholeOrNotAtAll(t *testing.T) {
	sh := newShell(t)
	sh.pipe(numbers(100_000)).output("convert - t --row-group-size 100K")
	whole := sh.load("t")
	sh.save("t", whole[:len(whole)/2]+"\x55\xaa"+whole[len(whole)/2+2:])
	sh.save("o.csv", "earlier")
	sh.ends(exitUsage, "--overwrite", "convert trips.parquet o.csv")
	sh.ends(exitFailed, "t: row group", "convert t o.csv --overwrite")
	if sh.load("o.csv") != "earlier" || sh.list() != "o.csv t trips.csv trips.parquet" {
		t.Errorf("the folder has %s", sh.list())
	}

	s := storetest.New(t, storetest.Kinds[0])
	sh.ends(exitFailed, "t: row group", "convert t", s.URL+"/o.jsonl")
	sh.output("convert trips.parquet", s.URL+"/o.jsonl")
	sh.ends(exitUsage, "--overwrite", "convert trips.csv", s.URL+"/o.jsonl")
	sh.prints(sh.output("cat trips.parquet"), "cat", s.URL+"/o.jsonl")
}

func TestTextThatIsNotUTF8NeedsLossy(t *testing.T) {
	sh := newShell(t)
	type row struct{ S string }
	must.Succeed(t, columnar.WriteFile("t", []row{{"a\xff"}}, &columnar.WriterOptions{Lossy: true}))
	sh.ends(exitFailed, "UTF-8", "convert t o.csv")
	sh.prints("S\na\ufffd\n", "convert t - --to csv --lossy")
}

func TestAChoiceDropsTheMetadataThatItFalsifies(t *testing.T) {
	sh := newShell(t)
	const geo = `{"version":"1.1.0","primary_column":"rider","columns":{"rider":{"encoding":"WKB","geometry_types":["Point"],"bbox":[1,1,5,5],"covering":{"bbox":{"xmin":["km"]}}}}}`
	sh.output("convert trips.parquet geo --metadata owner=me --metadata geo=" + geo)
	for _, c := range []struct{ in, choice, key, has, lacks string }{
		{"geo", "--where id>3", "geo", "covering", "[1,1,5,5]"},
		{"geo", "--where id>3", "geo", "WKB", "Point"},
		{"geo", "--columns rider", "geo", "[1,1,5,5]", "covering"},
		{"geo", "--columns id", "geo", "", "rider"},
		{"geo", "--columns id", "owner", "me", "rider"},
	} {
		sh.output("convert --overwrite " + c.in + " out " + c.choice)
		table := must.Get(columnar.Open(t.Context(), "out", nil))
		if got := table.Metadata()[c.key]; !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%s: %s is %s", c.choice, c.key, got)
		}
		must.Succeed(t, table.Close())
	}
}

func TestAChoiceKeepsAPandasIndexTrue(t *testing.T) {
	sh := newShell(t)
	const pandas = `{"index_columns":[%],"columns":[]}`
	for _, c := range []struct{ index, choice, want string }{
		{`"city"`, "--where id>10", `["city"]`},
		{`"city"`, "--columns id", `[]`},
		{`{"kind":"range","name":null,"start":0,"step":1,"stop":12}`, "--where id>10", `[{"kind":"range","name":null,"start":0,"step":1,"stop":2}]`},
		{`{"kind":"range","name":"k","start":10,"step":2,"stop":34}`, "--where id>10 --columns id", `[]`},
		{`{"kind":"range","name":"k","start":10,"step":2,"stop":34}`, "--where id>10", `["k"]`},
	} {
		sh.output("convert --overwrite trips.parquet in --metadata pandas=" + strings.Replace(pandas, "%", c.index, 1))
		sh.output("convert --overwrite in out " + c.choice)
		table := must.Get(columnar.Open(t.Context(), "out", nil))
		if got := table.Metadata()["pandas"]; !strings.Contains(got, `"index_columns":`+c.want) {
			t.Errorf("%s of %s: %s", c.choice, c.index, got)
		}
		must.Succeed(t, table.Close())
	}
	sh.prints("k,id\n30,11\n32,12\n", "cat out --columns k,id --format csv")
}

func TestTextIsSorted(t *testing.T) {
	sh := newShell(t)
	for _, in := range []string{"trips.csv", "trips.parquet"} {
		sh.prints("id,city\n12,Oslo\n11,Lisbon\n", "convert "+in+" - --to csv --columns id,city --where id>10 --sort-by city:desc")
	}
	sh.ends(exitFailed, `no column "cty"`, "convert trips.csv out.csv --sort-by cty")
	for _, rest := range []string{"out.csv --sort-by km:desc", "out.parquet --sort-by km", "out --partition-by km"} {
		sh.ends(exitUsage, "--columns leaves out km,", "convert trips.parquet --columns id "+rest)
	}
	if got := sh.list(); got != "trips.csv trips.parquet" {
		t.Errorf("a failed sort left %s", got)
	}
}

func TestTextFromAnEncryptedInputNeedsDecrypt(t *testing.T) {
	sh := newShell(t)
	sh.save("keys", "footer_key 00112233445566778899aabbccddeeff\n")
	sh.output("convert trips.parquet secret.parquet --encrypt-keys keys")
	const line = "convert secret.parquet - --keys keys --to csv --columns id --where id>10 --sort-by id:desc"
	sh.ends(exitUsage, "plain text: give --decrypt", line)
	sh.prints("id\n12\n11\n", line, "--decrypt")
}
