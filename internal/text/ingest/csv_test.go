package ingest

import (
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "id,name,day,ok\n1,\"Berg, Liv\",2025-03-04,true\n2,Åsa,2025-12-31,false\n"
	const title = `took line 3 for the header, and skipped "Trips" above it; --skip`
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, c := range map[string]struct{ text, notice string }{
		"clean":                {clean, ""},
		"byte-order mark":      {"\ufeff" + clean, ""},
		"mark and quote":       {"\ufeff" + with("id", `"id"`), ""},
		"CRLF":                 {with("\n", "\r\n"), ""},
		"CR":                   {with("\n", "\r"), ""},
		"no last line break":   {strings.TrimSpace(clean), ""},
		"semicolons":           {with(`"`, "", ", ", ", ", ",", ";"), ""},
		"tabs":                 {with(`"`, "", ", ", ", ", ",", "\t"), ""},
		"bars":                 {with(", ", ", ", ",", "|"), ""},
		"sep line":             {"sep=;\n" + with(", ", ", ", ",", ";"), ""},
		"sep line, comma":      {"sep=,\n" + clean, ""},
		"blank lines":          {"\n\n" + with("\n", "\n\n  \n"), ""},
		"blank rows":           {",,,\n" + clean + ",,,\n,,,\n", "skipped the rows with only empty cells (2)"},
		"title":                {"Trips\n\n" + clean, title},
		"title of two lines":   {"Trips\nExported today\n\n" + clean, "took line 4"},
		"title, no blank line": {"Trips\n" + clean, "took line 2"},
		"padded title":         {"Trips,,,\n,,,\n" + clean, title},
		"spaces":               {with(`,"`, ` , "`, `",`, `" , `, ", ", ", ", ",", " , ", "\n1", " \n 1"), ""},
		"space after commas":   {with(", ", ", ", ",", ", "), ""},
		"space around types":   {with(",2025", ",\u00a02025", "e\n", "e \n", "id,", " id ,"), ""},
		"CR CR LF":             {with("\n", "\r\r\n"), ""},
		"mixed line ends":      {with("ok\n", "ok\r", "true\n", "true\r\n"), ""},
		"day first":            {with("2025-03-04", "04.03.2025", "2025-12-31", "31.12.2025"), ""},
		"month first":          {with("2025-03-04", "3/4/2025", "2025-12-31", "12/31/2025"), ""},
		"all in quotes":        {`"id","name","day","ok"` + "\n" + `"1","Berg, Liv","2025-03-04","true"` + "\n" + `"2","Åsa","2025-12-31","false"`, ""},
		"capitals":             {with("true", "TRUE", "false", "False"), ""},
		"slashes":              {with("2025-03-04", "2025/3/4"), ""},
		"trailing delimiter":   {with("\n", ",\n"), ""},
		"only on rows":         {with("e\n", "e,\n"), ""},
		"only on the header":   {with("ok\n", "ok,\n"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			load(t, "", Options{}, c.text).check(t, "id: int64, name: string, day: date, ok: bool",
				`{"id":1,"name":"Berg, Liv","day":"2025-03-04","ok":true} {"id":2,"name":"Åsa","day":"2025-12-31","ok":false}`, c.notice)
		})
	}
}

func TestCSVLayout(t *testing.T) {
	for _, c := range []struct {
		o                          Options
		text, schema, rows, notice string
	}{
		{Options{}, "a,a,,a_2\n1,2,3,4\n", "a: int64, a_3: int64, column_3: int64, a_2: int64", `{"a":1,"a_3":2,"column_3":3,"a_2":4}`, ""},
		{Options{}, ",a\n0,x\n", "column_1: int64, a: string", `{"column_1":0,"a":"x"}`, ""},
		{Options{}, "a,\nx,1\nz,2\n", "a: string, column_2: int64", `{"a":"x","column_2":1} {"a":"z","column_2":2}`, ""},
		{Options{}, "name,team,,\nAnna,red,,\nTom,blue,late,paid\nEva,red,2,paid\n", "name: string, team: string, column_3: string, column_4: string",
			`{"name":"Anna","team":"red","column_3":null,"column_4":null} {"name":"Tom","team":"blue","column_3":"late","column_4":"paid"} {"name":"Eva","team":"red","column_3":"2","column_4":"paid"}`,
			"if that is line 3, give --skip 2"},
		{Options{}, "Stock on 1 March;;\n;;\ncode;item;n\n1;tea;5\n;;\n2;rice;6\n;;\n", "code: int64, item: string, n: int64",
			`{"code":1,"item":"tea","n":5} {"code":2,"item":"rice","n":6}`, "took line 3"},
		{Options{}, "id, city\n1, Oslo \n2, \n", "id: int64, city: string", `{"id":1,"city":"Oslo "} {"id":2,"city":null}`, ""},
		{Options{}, "id,s\n1, a\n2,a \n", "id: int64, s: string", `{"id":1,"s":" a"} {"id":2,"s":"a "}`, ""},
		{Options{}, "id,s\n1,\" 1\"\n", "id: int64, s: string", `{"id":1,"s":" 1"}`, ""},
		{Options{}, `"id","s","n"` + "\n" + `"1001","",5` + "\n" + `"1002",,""`, "id: int64, s: string, n: int64", `{"id":1001,"s":"","n":5} {"id":1002,"s":null,"n":null}`, ""},
		{Options{}, "id,s\r\n1,\"a\r\nb\"\r\n2,\"a\nb\"\r\n", "id: int64, s: string", `{"id":1,"s":"a\r\nb"} {"id":2,"s":"a\nb"}`, ""},
		{Options{}, "id,item\n1,5\" nail\n2,6\"\n", "id: int64, item: string", `{"id":1,"item":"5\" nail"} {"id":2,"item":"6\""}`, ""},
		{Options{}, "country,2022,2023\nNO,1200,2\n", "country: string, 2022: int64, 2023: int64", `{"country":"NO","2022":1200,"2023":2}`, ""},
		{Options{}, "a,2025-01-01\nx,1\n", `a: string, "2025-01-01": int64`, `{"a":"x","2025-01-01":1}`, ""},
		{Options{}, "note\nplain\na|b\nc;d\n", "note: string", `{"note":"plain"} {"note":"a|b"} {"note":"c;d"}`, ""},
		{Options{}, "id;name\n1;a,b\n2;c,d\n3;e,f\n", "id: int64, name: string", `{"id":1,"name":"a,b"} {"id":2,"name":"c,d"} {"id":3,"name":"e,f"}`, ""},
		{Options{Delimiter: " ", ChunkBytes: 12}, "a b\n1 \"x\n\n\n\ny\"\n2 \"z\n\n\n\"\n", "a: int64, b: string", `{"a":1,"b":"x\n\n\n\ny"} {"a":2,"b":"z\n\n\n"}`, ""},
		{Options{}, "sep=^\na^c\n1^3\n", "a: int64, c: int64", `{"a":1,"c":3}`, ""},
		{Options{}, "sep=§\r\na§c\r\n©§3\r\n", "a: string, c: int64", `{"a":"©","c":3}`, ""},
		{Options{Delimiter: ","}, "sep=;\na;b,c\nx;y,3\n", `"a;b": string, c: int64`, `{"a;b":"x;y","c":3}`, ""},
		{Options{Skip: 2}, "sep=^\nx^y\na^c\n1^3\n", "a: int64, c: int64", `{"a":1,"c":3}`, ""},
		{Options{DecimalMark: ","}, "price\n1,5\n", "price: float64", `{"price":1.5}`, ""},
		{Options{}, "a,b\r\"x\ny\",1\r", "a: string, b: int64", `{"a":"x\ny","b":1}`, ""},
		{Options{}, "a,b\n", "a: string, b: string", "", ""},
		{Options{}, "a,b,c\n\"\",,\" x \"\n", "a: string, b: string, c: string", `{"a":"","b":null,"c":" x "}`, ""},
		{Options{}, "a,b\n\"x\r\ny\",\"\"\"\r\n\"\n", "a: string, b: string", `{"a":"x\r\ny","b":"\"\r\n"}`, ""},
		{Options{}, "a;b, c\n1,5;x\n2;y\n", `a: float64, "b, c": string`, `{"a":1.5,"b, c":"x"} {"a":2.0,"b, c":"y"}`, ""},
		{Options{}, "a,b\n1,x;y;z\n2,u;v;w\n", "a: int64, b: string", `{"a":1,"b":"x;y;z"} {"a":2,"b":"u;v;w"}`, ""},
		{Options{}, "a\n1\n\n2\n\n", "a: int64", `{"a":1} {"a":2}`, "--keep-blank-rows"},
		{Options{KeepBlankRows: true}, "a\n1\n\n2\n", "a: int64", `{"a":1} {"a":null} {"a":2}`, ""},
		{Options{}, "Sales\n\nland,2023,2024\nNO,1,2\n", "land: string, 2023: int64, 2024: int64", `{"land":"NO","2023":1,"2024":2}`, "took line 3"},
		{Options{NoHeader: true, KeepBlankRows: true}, ",\n1, x\n", "column_1: int64, column_2: string", `{"column_1":null,"column_2":null} {"column_1":1,"column_2":"x"}`, ""},
		{Options{Nulls: []string{"NA"}}, "id,s\n1,\"NA\"\n2,NA\n", "id: int64, s: string", `{"id":1,"s":"NA"} {"id":2,"s":null}`, "where it has no quotes"},
		{Options{Nulls: []string{""}}, "id,s\n1,\"\"\n", "id: int64, s: string", `{"id":1,"s":null}`, ""},
		{Options{NoHeader: true}, "1,x\n", "column_1: int64, column_2: string", `{"column_1":1,"column_2":"x"}`, ""},
		{Options{Skip: 2, Delimiter: ":"}, "a:b\n\"\nc:d\n1:2\n", "c: int64, d: int64", `{"c":1,"d":2}`, ""},
		{Options{Nulls: []string{"NA"}}, "a,b\nNA,NA\n1,x\n", "a: int64, b: string", `{"a":null,"b":null} {"a":1,"b":"x"}`, ""},
	} {
		t.Run(c.text, func(t *testing.T) { load(t, "", c.o, c.text).check(t, c.schema, c.rows, c.notice) })
	}
}

func TestInferenceDamagesNoValue(t *testing.T) {
	for _, c := range []struct {
		o                         Options
		cells, typ, values, cause string // joined by |
	}{
		{Options{}, "1|-9223372036854775808|", "int64", "1|-9223372036854775808|null", ""},
		{Options{}, "00123|4", "string", `"00123"|"4"`, ""},
		{Options{}, "+4791234567|1", "string", `"+4791234567"|"1"`, ""},
		{Options{}, "12345678901234567891|1", "decimal(38, 0)", `"12345678901234567891"|"1"`, ""},
		{Options{}, strings.Repeat("9", 39), "string", `"` + strings.Repeat("9", 39) + `"`, "line 2 has"},
		{Options{}, "9007199254740993|0.5", "decimal(38, 1)", `"9007199254740993.0"|"0.5"`, ""},
		{Options{}, "0.12345678901234567891", "decimal(38, 20)", `"0.12345678901234567891"`, ""},
		{Options{}, "0.30000000000000004|0.10000000000000001|.5|1E3|-0.0|nan|-inf", "float64", `0.30000000000000004|0.1|0.5|1000.0|-0.0|"NaN"|"-Infinity"`, ""},
		{Options{}, "1e999|1", "string", `"1e999"|"1"`, `line 2 has "1e999"`},
		{Options{}, "Nan|Inf", "string", `"Nan"|"Inf"`, ""},
		{Options{}, "true|1", "string", `"true"|"1"`, `line 3 has "1"`},
		{Options{}, "1|2|three", "string", `"1"|"2"|"three"`, `column v stays text: line 4 has "three"`},
		{Options{}, "1|NA", "string", `"1"|"NA"`, `line 3 has "NA"; --null 'NA' reads it as null`},
		{Options{}, "1,234|5", "string", `"1,234"|"5"`, `line 2 has "1,234"; --decimal-mark . or --decimal-mark ,`},
		{Options{DecimalMark: "."}, "1,234|-1,234,567.5", "float64", "1234.0|-1234567.5", ""},
		{Options{DecimalMark: ","}, "1,234|1.234|1 234,5", "float64", "1.234|1234.0|1234.5", ""},
		{Options{}, "1.234|12.500", "string", `"1.234"|"12.500"`, "--decimal-mark . or --decimal-mark ,"},
		{Options{}, "1.234|12.5", "float64", "1.234|12.5", ""},
		{Options{}, "19,99|4,5|1.234|1,234", "float64", "19.99|4.5|1234.0|1.234", ""},
		{Options{}, "1,234|1,234,567", "int64", "1234|1234567", ""},
		{Options{}, "1'234.5|-1 000", "float64", "1234.5|-1000.0", ""},
		{Options{}, "1.5|1,5", "string", `"1.5"|"1,5"`, `line 3 has "1,5"`},
		{Options{}, "912 345 678", "string", `"912 345 678"`, "--decimal-mark"},
		{Options{}, "1,2,3|12,34,567|1.2.3|5,", "string", `"1,2,3"|"12,34,567"|"1.2.3"|"5,"`, ""},
		{Options{DecimalMark: ","}, "192.168.100.200", "string", `"192.168.100.200"`, "--decimal-mark , changed nothing"},
		{Options{}, "01/02/2025|31/01/2025", "date", `"2025-02-01"|"2025-01-31"`, ""},
		{Options{}, "01/02/2025|01/31/2025", "date", `"2025-01-02"|"2025-01-31"`, ""},
		{Options{}, "31/01/2025|01/31/2025", "string", `"31/01/2025"|"01/31/2025"`, `line 3 has "01/31/2025"`},
		{Options{}, "1234-5-6", "string", `"1234-5-6"`, ""},
		{Options{DateOrder: "mdy"}, "3/1/2025 2:05 PM|3/1/2025, 12:05:09 am", "timestamp(us)", `"2025-03-01T14:05:00.000000"|"2025-03-01T00:05:09.000000"`, ""},
		{Options{DateOrder: "dmy"}, "1 Mar 2025", "string", `"1 Mar 2025"`, "--date-order dmy changed nothing"},
		{Options{}, "03/04/2025", "string", `"03/04/2025"`, "--date-order dmy or --date-order mdy reads it as a date"},
		{Options{DateOrder: "dmy"}, "03/04/2025|3.4.2025", "date", `"2025-04-03"|"2025-04-03"`, ""},
		{Options{DateOrder: "mdy"}, "03/04/2025 10:30", "timestamp(us)", `"2025-03-04T10:30:00.000000"`, ""},
		{Options{}, "2025-02-28|2025-02-30", "string", `"2025-02-28"|"2025-02-30"`, `line 3 has "2025-02-30"`},
		{Options{}, "2025-03-04|2025-03-04 10:30", "timestamp(us)", `"2025-03-04T00:00:00.000000"|"2025-03-04T10:30:00.000000"`, ""},
		{Options{}, "2025-03-04T10:30:00+02:00|2025-03-04 10:30:00.000000001Z", "timestamp(ns, utc)", `"2025-03-04T08:30:00.000000000Z"|"2025-03-04T10:30:00.000000001Z"`, ""},
		{Options{}, "2025-03-04T10:30Z|2025-03-04T10:30", "string", `"2025-03-04T10:30Z"|"2025-03-04T10:30"`, `line 3 has "2025-03-04T10:30"`},
		{Options{}, "9999-12-31 00:00:00.000000001", "string", `"9999-12-31 00:00:00.000000001"`, "line 2 has"},
		{Options{}, "09:30|9:30:15.5", "time(us)", `"09:30:00.000000"|"09:30:15.500000"`, ""},
		{Options{}, "3:16|12345-1-1", "string", `"3:16"|"12345-1-1"`, ""},
	} {
		t.Run(c.cells, func(t *testing.T) {
			load(t, "", c.o, "n;v\n0;"+strings.ReplaceAll(c.cells, "|", "\n0;")).check(t, "n: int64, v: "+c.typ,
				`{"n":0,"v":`+strings.ReplaceAll(c.values, "|", `} {"n":0,"v":`)+"}", c.cause)
		})
	}
}

func TestAmbiguousColumnsFollowTheOthers(t *testing.T) {
	for _, c := range []struct {
		o                          Options
		text, schema, rows, notice string
	}{
		{Options{}, "a;b\n1.500;0,5\n950;2,25\n", "a: int64, b: float64", `{"a":1500,"b":0.5} {"a":950,"b":2.25}`, ""},
		{Options{}, "a;b\n1.500;0.5\n", "a: float64, b: float64", `{"a":1.5,"b":0.5}`, ""},
		{Options{}, "a,b\n1.500,7\n", "a: float64, b: int64", `{"a":1.5,"b":7}`, ""},
		{Options{}, "a,b\n1.500,\"0,5\"\n", "a: string, b: float64", `{"a":"1.500","b":0.5}`, "--decimal-mark"},
		{Options{}, "a\tb\n1.500\t1,500\n", "a: string, b: string", `{"a":"1.500","b":"1,500"}`, "--decimal-mark"},
		{Options{}, "a;b;c\n1.500;0.5;0,5\n", "a: string, b: float64, c: float64", `{"a":"1.500","b":0.5,"c":0.5}`, "--decimal-mark"},
		{Options{}, "a,b\n01/02/2025,31/01/2025\n", "a: date, b: date", `{"a":"2025-02-01","b":"2025-01-31"}`, ""},
		{Options{DecimalMark: ","}, "ip;load\n192.168.100.200;0,5\n", "ip: string, load: float64", `{"ip":"192.168.100.200","load":0.5}`, ""},
		{Options{DecimalMark: ","}, "a;b\n1.5;0,5\n", "a: string, b: float64", `{"a":"1.5","b":0.5}`, `column a stays text: line 2 has "1.5"`},
	} {
		t.Run(c.text, func(t *testing.T) { load(t, "", c.o, c.text).check(t, c.schema, c.rows, c.notice) })
	}
	load(t, "", Options{}, "a,b\n1.500,x\n", "a;b\n0,5;y\n").check(t, "a: string, b: string", `{"a":"1.500","b":"x"} {"a":"0,5","b":"y"}`, `"0,5"`)
}

func TestOneFileDoesNotSettleAnother(t *testing.T) {
	for _, c := range []struct{ doubtful, plain, values, flag string }{
		{"n,v\n0,\"1,500\"\n", "n;v\n0;1,5\n", `"1,500" "1,5"`, "--decimal-mark"},
		{"n;v\n0;1.500\n", "n,v\n0,2.5\n", `"1.500" "2.5"`, "--decimal-mark"},
		{"n;v\n0;1.500\n", `{"n":0,"v":2.5}`, `"1.500" "2.5"`, "--decimal-mark"},
		{"n,v\n0,03/04/2025\n", "n,v\n0,25/04/2025\n", `"03/04/2025" "25/04/2025"`, "--date-order"},
	} {
		doubtful, plain, _ := strings.Cut(c.values, " ")
		rows := func(a, b string) string { return `{"n":0,"v":` + a + `} {"n":0,"v":` + b + `}` }
		notice := "column v stays text: in in, line 2 has " + doubtful + "; " + c.flag
		load(t, "", Options{}, c.doubtful, c.plain).check(t, "n: int64, v: string", rows(doubtful, plain), notice)
		load(t, "", Options{}, c.plain, c.doubtful).check(t, "n: int64, v: string", rows(plain, doubtful), notice)
	}
	late := "n;v\n" + strings.Repeat("0;7\n", 20)
	if r := load(t, "", Options{ChunkBytes: 4}, "n;v\n0;1,5\n0;1.000\n", late+"0;1.500\n"); r.schema != "n: int64, v: string" {
		t.Errorf("a doubt after the sample: %+v", r)
	}
	if r := load(t, "", Options{ChunkBytes: 4}, "n;v\n0;1,5\n", "n;v\n0;1.500\n"+late[4:]+"0;2,5\n"); r.schema != "n: int64, v: float64" {
		t.Errorf("a doubt that is settled after the sample: %+v", r)
	}
	lateJSON := strings.Repeat(`{"v":"2025-01-01"}`+"\n", 20) + `{"v":"03/04/2025"}`
	if r := load(t, "", Options{ChunkBytes: 4}, "v\n31/01/2025\n", lateJSON); r.schema != "v: string" {
		t.Errorf("JSON after the sample: %+v", r)
	}
	load(t, "", Options{DateOrder: "dmy"}, "v\n03/04/2025\n", "v\n25/04/2025\n").check(t, "v: date", `{"v":"2025-04-03"} {"v":"2025-04-25"}`, "")
}

func TestADelimiterThatTheHeaderLacksIsNoticed(t *testing.T) {
	load(t, "", Options{Delimiter: ";"}, "a,b\nx,y\n").check(t, `"a,b": string`, `{"a,b":"x,y"}`, "--delimiter names the input's delimiter")
}

func TestABorrowedSchemaRoundsNoNumber(t *testing.T) {
	o := Options{Borrowed: true}
	load(t, "x: float64", o, "x\n+9007199254740993").fails(t, fault.ErrSchema, "does not fit")
	load(t, "n: int8, x: float64", o, "n;x\n0;1.500").fails(t, fault.ErrSchema, "two ways; --decimal-mark")
	load(t, "n: int8, x: float64", o, "n,x\n0,1.500").check(t, "n: int8, x: float64", `{"n":0,"x":1.5}`, "")
	load(t, "n: int8, x: float64", Options{Borrowed: true, DecimalMark: ","}, "n;x\n0;1.500").check(t, "n: int8, x: float64", `{"n":0,"x":1500.0}`, "")
	load(t, "x: float32", o, "x\n0.1\n0.10000000149011612\n16777216\nNaN\n").check(t, "x: float32", `{"x":0.1} {"x":0.1} {"x":16777216.0} {"x":"NaN"}`, "")
	load(t, "x: float64", o, "x\n0.10000000000000000555\n").check(t, "x: float64", `{"x":0.1}`, "")
	for cell, schema := range map[string]string{
		"16777217": "x: float32", "0.123456789012": "x: float32", "9007199254740993": "x: float64", "12345678901234567.89": "x: float64",
	} {
		load(t, schema, o, "x\n"+cell).fails(t, fault.ErrSchema, cell)
		load(t, schema, o, `{"x":`+cell+"}").fails(t, fault.ErrSchema, cell)
		if r := load(t, schema, Options{}, "x\n"+cell); r.err != nil {
			t.Errorf("%s with the user's schema: %v", cell, r.err)
		}
	}
}

func TestAFlagThatFitsNoColumnIsAnError(t *testing.T) {
	for cell, o := range map[string]Options{
		"13/04/2025": {DateOrder: "mdy"}, "01/02/25": {DateOrder: "dmy"}, "01/02/2025 10:00 CET": {DateOrder: "dmy"},
		"1,23": {DecimalMark: "."}, "1.5": {DecimalMark: ","},
	} {
		r := load(t, "", o, "n;v\n1;"+cell)
		r.fails(t, fault.ErrSchema, "no column can be read with --d")
		if !strings.Contains(r.notices, `line 2 has "`+cell) {
			t.Errorf("%s: notices %q", cell, r.notices)
		}
	}
	late := "n;v\n" + strings.Repeat("1;\n", 20) + "2;01/02/2025\n"
	if r := load(t, "", Options{DateOrder: "dmy", ChunkBytes: 4}, late); r.schema != "n: int64, v: date" || r.notices != "" {
		t.Errorf("a date after the sample: %+v", r)
	}
}

func TestASchemaLeavesNothingToGuess(t *testing.T) {
	const two = "id: int64, s: string"
	for _, c := range []struct {
		o                          Options
		schema, text, rows, notice string
	}{
		{Options{}, two, "id,s\n1,x\n,\n\n3,y\n", `{"id":1,"s":"x"} {"id":null,"s":null} {"id":3,"s":"y"}`, ""},
		{Options{}, "score: int64", "score\n1\n\n", `{"score":1} {"score":null}`, ""},
		{Options{}, two, "id,s\n1,  indented\n2, \n", `{"id":1,"s":"  indented"} {"id":2,"s":" "}`, ""},
		{Options{}, "genres: string", "genres\nAction|Comedy\nCrime|War\n", `{"genres":"Action|Comedy"} {"genres":"Crime|War"}`, ""},
		{Options{}, `a: int8, "x|a|a|a|y": int8`, "a,\"x|a|a|a|y\"\n1,2\n", `{"a":1,"x|a|a|a|y":2}`, ""},
		{Options{}, "ok: bool", "ok\nt\nf\n", `{"ok":true} {"ok":false}`, ""},
		{Options{}, two, "Stock, all of it;\ns;id\na,b;1\n", `{"id":1,"s":"a,b"}`, "took line 2"},
		{Options{}, "1: int8, 2: int8", "1,2\n1,2\n", `{"1":1,"2":2}`, ""},
		{Options{}, "j: json", "j\n\" 1 \"\n", `{"j":" 1 "}`, ""},
		{Options{Nulls: []string{"NA"}}, two, "id,s\n\"NA\",\"NA\"\n", `{"id":null,"s":"NA"}`, ""},
		{Options{NoHeader: true}, two, ",\n1, x\n", `{"id":null,"s":null} {"id":1,"s":" x"}`, ""},
		{Options{NoHeader: true}, "s: string", "\na|b\nc|d\n", `{"s":null} {"s":"a|b"} {"s":"c|d"}`, ""},
		{Options{DecimalMark: ",", DateOrder: "dmy"}, "x: float32, d: date", "x;d\n1.000,5;1.2.2025\nNaN;\n", `{"x":1000.5,"d":"2025-02-01"} {"x":"NaN","d":null}`, ""},
	} {
		t.Run(c.text, func(t *testing.T) { load(t, c.schema, c.o, c.text).check(t, c.schema, c.rows, c.notice) })
	}
	load(t, two, Options{}, "1,x\nid,s\n2,y\n").fails(t, fault.ErrCorrupt, "line 2: the header has rows above it; --skip 1")
	load(t, "s: string", Options{}, "x\ns\ny\n").fails(t, fault.ErrCorrupt, "--skip 1")
	load(t, "d: date", Options{}, "d\n31/01/2025\n").fails(t, fault.ErrSchema, "--date-order dmy")
	load(t, "x: float64", Options{DecimalMark: ","}, "x\n1.5\n").fails(t, fault.ErrSchema, `"1.5" does not fit float64; --decimal-mark .`)
}

func TestCSVWithASchema(t *testing.T) {
	const schema = "id: int16 not null, price: decimal(5, 2), tags: list<string>, code: string"
	load(t, schema, Options{}, "tags,id,price\n\"[\"\"a\"\"]\",007,1.5\n").check(t, schema, `{"id":7,"price":"1.50","tags":["a"],"code":null}`, "")
	load(t, schema, Options{NoHeader: true}, "1,,,007\n").check(t, schema, `{"id":1,"price":null,"tags":null,"code":"007"}`, "")
	load(t, schema, Options{}, "").check(t, schema, "", "")
	for text, message := range map[string]string{
		"id,price\n1,2\n2,1.005\n": `in: line 3, column price: "1.005" does not fit decimal(5, 2)`,
		"id;price\n1;1,5\n":        `"1,5" does not fit decimal(5, 2); --decimal-mark , reads it as a number`,
		"id;price\n1.000;1\n":      `"1.000" does not fit int16; --decimal-mark . or --decimal-mark ,`,
		"id,code\n,x\n":            "line 2, column id: there is no value, and the column cannot be null",
		"code\nx\n":                "column id: the header lacks this column",
		"id,prize\n1,2\n":          "column prize: the schema has no such column",
		"id,\n1,\n2,x\n":           "line 3, column column_2: the schema has no such column",
		"id,tags\n1,\"[[]]\"\n":    `line 2, column tags: "[]" does not fit string`,
	} {
		load(t, schema, Options{}, text).fails(t, fault.ErrSchema, message)
	}
}

func TestBadCSV(t *testing.T) {
	for text, message := range map[string]string{
		"a,b\n1,2\n3\n":       "in: line 3: the number of cells is 1, not 2",
		"a,b\r1,2\r3,4,5\r":   `line 3: the number of cells is 3, not 2, when cut at ","; a cell that holds the delimiter needs quotes`,
		"a,b\nx,y,z\nu,v,w\n": "line 2: the number of cells is 3",
		"id,name\n1,Anna\n2,Tom\nid,name,age\n3,Eva,5\n4,Mia,6\n5,Ken,7\n6,Liv,8\n": "line 4: the number of cells is 3",
		"price\n1,5\n2,5\n":                           `line 1: "price" may be the header or a title: --skip 0 takes it for the header, and --skip 1 takes line 2`,
		"genres\nAction|Comedy\nCrime|War\n":          "--skip 0",
		"name,,\nAnna,late,paid\nEva,2,paid\n":        "--skip 0",
		"name,,\nAnna,,\nTom,late,paid\nEva,2,paid\n": "--skip 2",
		"id\n1\n2\n\nkey,name\n3,Eva\n":               "--skip 4",
		"Scores\n\nscore\n1\n":                        "--skip 2",
		"399.5,74.25\n400.5,75.5\n":                   "line 1: the first row looks like data: --no-header reads it as a row, and --skip 0 as the header",
		"Anna,1990\nTom,1985\n":                       "--no-header",
		"Anna,2000\nTom,350\n":                        "--no-header",
		"007,x\n008,y\n":                              "--no-header",
		"a;b, c\n1,5;x\n":                             `both "," and ";" may separate the cells; --delimiter says which`,
		"a,b\n1,\"x\"y\n":                             "line 2: a cell's quote is not closed, or text follows it",
		"a,b\n1,2\n3,\"x\n4,y\n":                      "line 3: a cell's quote is not closed",
		"a,b\n1,2\n3,caf\xe9\n":                       "line 3: the text is not UTF-8 (byte 0xe9)",
		"\xff\xfea\x00":                               "line 1: the text is UTF-16",
		"a\x00,\x00b\x00":                             "line 1: not UTF-8 text: it has zero bytes",
		"PK\x03\x04":                                  "save the sheet as CSV",
	} {
		load(t, "", Options{}, text).fails(t, fault.ErrCorrupt, message)
	}
	load(t, "a: int8", Options{}, strings.Repeat("\n", headBytes)+"a\n1\n").fails(t, fault.ErrCorrupt, "only blank lines")
	load(t, "", Options{}, "\n").fails(t, fault.ErrSchema, "there are no columns")
}
