package ingest

import (
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
)

func TestJSONInference(t *testing.T) {
	for _, c := range []struct{ text, schema, rows, notice string }{
		{"\ufeff{ \"a\" : 1 }\r\n\r\n\ufeff{\"b\":true,\"a\":2}", "a: int64, b: bool", `{"a":1,"b":null} {"a":2,"b":true}`, ""},
		{`{"s":{"l":[{"x":1},null,{"y":"é\u00e9\ud83d\ude00\n\/"}]}}` + "\n" + `{"s":{"l":[]}}` + "\n" + `{"s":{}}` + "\n{}",
			"s: struct<l: list<struct<x: int64, y: string>>>",
			`{"s":{"l":[{"x":1,"y":null},null,{"x":null,"y":"éé😀\n/"}]}} {"s":{"l":[]}} {"s":{"l":null}} {"s":null}`, ""},
		{`{"a":null,"b":[],"c":{}}`, "a: string, b: list<string>, c: json", `{"a":null,"b":[],"c":"{}"}`, ""},
		{`{"a":[1,2.5,NaN,"-Infinity"],"b":"12","c":12345678901234567891}`, "a: list<float64>, b: string, c: decimal(38, 0)",
			`{"a":[1.0,2.5,"NaN","-Infinity"],"b":"12","c":"12345678901234567891"}`, ""},
		{`{"d":"2025-03-04","t":"2025-03-04T10:00:00Z"}`, "d: date, t: timestamp(us, utc)", `{"d":"2025-03-04","t":"2025-03-04T10:00:00.000000Z"}`, ""},
		{`{"a":[1.50,"x"]}`, "a: list<string>", `{"a":["1.50","x"]}`, `column a stays text: line 1 has "x"`},
		{`{"a":["1",[1]]}`, "a: list<json>", `{"a":["\"1\"","[1]"]}`, "column a is kept as JSON text: its values are of several kinds"},
		{`{"a":"1234-5-6","b":"2025/3/1","c":"7:45:00","d":1.500}`, "a: string, b: string, c: string, d: float64", `{"a":"1234-5-6","b":"2025/3/1","c":"7:45:00","d":1.5}`, ""},
		{`{"a":"31/01/2025"}`, "a: string", `{"a":"31/01/2025"}`, "--date-order dmy reads it"},
		{`{"m":` + keys(501) + "}", "m: map<string not null, int64>", `{"m":` + keys(501) + "}", ""},
	} {
		t.Run(c.schema, func(t *testing.T) { load(t, "", Options{}, c.text).check(t, c.schema, c.rows, c.notice) })
	}
}

func TestJSONDatesFollowTheOrder(t *testing.T) {
	load(t, "", Options{DateOrder: "dmy"}, `{"a":["01/02/2025"]}`).check(t, "a: list<date>", `{"a":["2025-02-01"]}`, "")
	load(t, "", Options{DateOrder: "dmy"}, `{"a":["01/02/25"]}`).fails(t, fault.ErrSchema, "--date-order dmy")
}

func TestJSONRowsInAnyLayout(t *testing.T) {
	const a, b = `{"n":1,"s":"}\"{\\","o":[{"x":true}]}`, `{"n":2,"s":"]","o":[]}`
	spread := strings.NewReplacer(`{"`, "{\r\n\"", `,"`, ",\n\"", `]}`, "]\n}", "[{", "[\n{").Replace
	for _, text := range []string{
		a + "\n" + b, a + b, a + "\r" + b + "\r", spread(a) + "\n" + spread(b) + "\n",
		"[" + a + "," + b + "]", "\ufeff\n [\n" + a + ",\n" + b + "\n]\n\n", spread("[" + a + "\n," + b + "]"),
	} {
		for size := range len(text) + 1 {
			load(t, "", Options{ChunkBytes: size}, text).check(t, "n: int64, s: string, o: list<struct<x: bool>>", a+" "+b, "")
		}
	}
}

func TestBadJSONArrays(t *testing.T) {
	for text, message := range map[string]string{
		"[{\"a\":1},\n{\"a\":2}":          "line 2: the JSON stops short",
		"[{\"a\":1},\n{\"a\":2}\n":        "line 3: the JSON stops short",
		"[{\"a\":1},\n":                   `line 2: expected a JSON object, found ""`,
		"[{\"a\":1}\n{\"a\":2}]":          `line 2: not JSON at "{`,
		"[{\"a\":1},\n2]":                 `line 2: expected a JSON object, found "2]"`,
		"[{\"a\":1},]":                    `line 1: expected a JSON object, found "]"`,
		"[{\"a\":1}] {\"a\":2}":           `line 1: not JSON at "{\"a\":2}"`,
		"[{\n\"a\":1\n},\n{\n\"a\":x\n}]": `line 4: not JSON at "x\n"`,
	} {
		for size := range len(text) + 1 {
			load(t, "a: int8", Options{ChunkBytes: size}, text).fails(t, fault.ErrCorrupt, message)
		}
	}
}

func TestJSONWithASchema(t *testing.T) {
	const schema = "id: uint8 not null, m: map<int32 not null, binary>, j: json, d: decimal(4, 1)"
	load(t, schema, Options{}, `{"id":"7","m":{"1":"AAE="},"j":{"a": 1},"d":1.5e1}`+"\n"+`{"id":1.0,"j":"[1]"}`).check(t, schema,
		`{"id":7,"m":{"1":"AAE="},"j":"{\"a\": 1}","d":"15.0"} {"id":1,"m":null,"j":"[1]","d":null}`, "")
	for text, message := range map[string]string{
		`{"id":256}`:              `in: line 2, column id: "256" does not fit uint8`,
		`{"id":1.5}`:              `"1.5" does not fit uint8`,
		`{"id":true}`:             `"true" does not fit uint8`,
		`{"id":[1]}`:              `"[1]" does not fit uint8`,
		`{"id":null}`:             "line 2, column id: there is no value",
		`{}`:                      "line 2, column id: there is no value",
		`{"id":1,"id":2}`:         "line 2, column id: an object has this key twice",
		`{"id":1,"x":2}`:          "line 2, column x: the schema has no such column",
		`{"id":1,"m":{"a":""}}`:   `line 2, column m.key: "a" does not fit int32`,
		`{"id":1,"m":{"1":1234}}`: `line 2, column m.value: "1234" does not fit binary`,
		`{"id":1,"m":"x"}`:        `line 2, column m: "x" does not fit map`,
	} {
		load(t, schema, Options{}, `{"id":1}`+"\n"+text).fails(t, fault.ErrSchema, message)
	}
}

func TestBadJSON(t *testing.T) {
	for text, message := range map[string]string{
		`{"a":1,}`:            `line 2: not JSON at "}"`,
		`{"a":01}`:            `line 2: not JSON at "01}"`,
		`{"a":1.}`:            "line 2: not JSON",
		`{"a":nul}`:           "line 2: not JSON",
		`{'a':1}`:             `line 2: not JSON at "'a':1}"`,
		"{\"a\":\"\t\"}":      "line 2: not JSON",
		`{"a":"\x"}`:          "line 2: not JSON",
		"{\"a\":1\n{\"a\":2}": "line 2: not JSON",
		`{"a":"x`:             "line 2: the JSON stops short",
		`[{"a":1}]`:           "line 2: expected a JSON object",
		`5`:                   `line 2: expected a JSON object, found "5"`,
		`{"a":"\ud83d"}`:      `\ud83d is half of a surrogate pair`,
		"{\"a\":\"\xff\"}":    "line 2: the text is not UTF-8",
	} {
		for _, schema := range []string{"", "a: string"} {
			r := load(t, schema, Options{}, `{"a":1}`+"\n"+text)
			r.fails(t, fault.ErrCorrupt, strings.TrimPrefix(message, "line 2: "))
			if r.err != nil && !strings.Contains(r.err.Error(), "line 2") {
				t.Errorf("%s: no line in %v", text, r.err)
			}
		}
	}
}
