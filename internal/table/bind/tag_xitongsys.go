package bind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
)

// This file reads the tags of github.com/xitongsys/parquet-go, such as
// `parquet:"name=day, type=INT32, convertedtype=DATE"`.

// xitongsysKeys has a test of the value of each key. With "key" or "value" in front,
// they describe the parts of a map or a list.
var xitongsysKeys = map[string]func(value string) bool{
	"name": isText, "inname": isText, "encoding": isText, "omitstats": isFlag,
	"type": isText, "convertedtype": isText, "logicaltype": isText,
	"length": isCount, "scale": isCount, "precision": isCount, "fieldid": isCount, "isadjustedtoutc": isFlag,
	"repetitiontype": func(s string) bool {
		return slices.Contains([]string{"required", "optional", "repeated"}, strings.ToLower(s))
	},
	"logicaltype.precision": isCount, "logicaltype.scale": isCount, "logicaltype.bitwidth": isCount,
	"logicaltype.issigned": isFlag, "logicaltype.isadjustedtoutc": isFlag, "logicaltype.unit": isText,
}

func isText(s string) bool { return s != "" }

func isFlag(s string) bool {
	_, err := strconv.ParseBool(s)
	return err == nil
}

func isCount(s string) bool {
	_, err := strconv.ParseUint(s, 10, 31)
	return err == nil
}

// cutPart splits a key into the part that it describes, which may be "", and the rest.
func cutPart(key string) (part, rest string) {
	key = strings.ToLower(strings.TrimSpace(key))
	for _, part := range []string{"key", "value"} {
		if rest, ok := strings.CutPrefix(key, part); ok {
			return part, rest
		}
	}
	return "", key
}

func isXitongsysKey(key string) bool {
	_, key = cutPart(key)
	return xitongsysKeys[key] != nil
}

// settings are the values of a tag's keys for a field, or for one part of it. They have been tested.
type settings map[string]string

func (s settings) count(key string) int {
	n, _ := strconv.Atoi(s[key])
	return n
}

func (s settings) flag(key string) bool {
	b, _ := strconv.ParseBool(s[key])
	return b
}

func (f *field) parseXitongsys(text string) error {
	parts := map[string]settings{"": {}, "key": {}, "value": {}}
	for option := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(option, "=")
		part, key := cutPart(key)
		value = strings.TrimSpace(value)
		isValid := xitongsysKeys[key]
		switch {
		case isValid == nil:
			return fmt.Errorf("the option %q is unknown", strings.TrimSpace(option))
		case !isValid(value):
			return fmt.Errorf("the option %q has no valid value", strings.TrimSpace(option))
		}
		parts[part][key] = value
	}
	own := parts[""]
	f.name = own["name"]
	t := unwrap(f.typ)
	err := f.apply(t, own)
	part := func(i int, t reflect.Type, s settings) {
		f.parts[i] = new(tag)
		err = cmp.Or(err, f.parts[i].apply(unwrap(t), s))
	}
	switch {
	case t.Kind() == reflect.Map:
		part(0, t.Key(), parts["key"])
		part(1, t.Elem(), parts["value"])
	case t.Kind() != reflect.Slice:
	case strings.EqualFold(own["repetitiontype"], "repeated"):
		f.repeated = true
		part(0, t.Elem(), own)
		f.parts[0].hasID = false
	default:
		part(0, t.Elem(), parts["value"])
	}
	return err
}

// apply makes g the tag of a value of type t.
func (g *tag) apply(t reflect.Type, s settings) error {
	g.dialect = xitongsys
	g.optional = strings.EqualFold(s["repetitiontype"], "optional")
	g.id = int32(s.count("fieldid"))
	g.hasID = g.id != 0
	if t.Kind() == reflect.Map || t.Kind() == reflect.Slice && !isBytes(t) || isRecord(t) {
		return nil // the Go type gives the shape, whatever the tag calls it
	}
	declared, err := s.leafType()
	if declared.Kind != 0 {
		g.declared = &declared
		g.raw = slices.Contains(rawKinds, declared.Kind)
		g.rawLength = s.count("length")
	}
	return err
}

var (
	physicalKinds = map[string]column.Kind{
		"BOOLEAN": column.Bool, "INT32": column.Int32, "INT64": column.Int64, "INT96": column.WideTimestamp, "FLOAT": column.Float32,
		"DOUBLE": column.Float64, "BYTE_ARRAY": column.Binary, "FIXED_LEN_BYTE_ARRAY": column.FixedBinary,
	}
	// annotatedKinds are the converted and logical types that take no parameters.
	annotatedKinds = map[string]column.Kind{
		"UTF8": column.String, "STRING": column.String, "ENUM": column.Enum, "JSON": column.JSON, "BSON": column.BSON,
		"UUID": column.UUID, "DATE": column.Date, "INTERVAL": column.Interval,
		"INT_8": column.Int8, "INT_16": column.Int16, "INT_32": column.Int32, "INT_64": column.Int64,
		"UINT_8": column.Uint8, "UINT_16": column.Uint16, "UINT_32": column.Uint32, "UINT_64": column.Uint64,
	}
	rawKinds   = []column.Kind{column.Decimal, column.UUID, column.WideTimestamp, column.Uint32, column.Uint64}
	clockKinds = map[string]column.Kind{"TIME": column.Time, "TIMESTAMP": column.Timestamp}
	clockUnits = map[string]column.Unit{"MILLIS": column.Millis, "MICROS": column.Micros, "NANOS": column.Nanos}
)

// leafType returns the zero Type if the settings name none.
func (s settings) leafType() (column.Type, error) {
	key, prefix := "convertedtype", ""
	if s["logicaltype"] != "" {
		key, prefix = "logicaltype", "logicaltype."
	}
	name := s[key]
	t := column.Type{Kind: physicalKinds[s["type"]]}
	if t.Kind == 0 && s["type"] != "" {
		if name != "" {
			return t, fmt.Errorf("the option \"type=%s\" names no physical type", s["type"])
		}
		key, name = "type", s["type"] // as before that library's release 1.6
	}
	clock, unit, _ := strings.Cut(name, "_")
	switch {
	case name == "" && t.Kind == column.FixedBinary:
		t.Length = s.count("length")
	case name == "":
	case name == "DECIMAL":
		return s.decimalType(s.count(prefix+"precision"), s.count(prefix+"scale"))
	case name == "INTEGER":
		sign := map[bool]string{true: "INT_", false: "UINT_"}[s.flag(prefix+"issigned")]
		t.Kind = annotatedKinds[sign+s[prefix+"bitwidth"]]
		if t.Kind == 0 {
			return t, errors.New("the option \"logicaltype=INTEGER\" needs a logicaltype.bitwidth of 8, 16, 32 or 64")
		}
	case clockKinds[clock] != 0:
		t = column.Type{Kind: clockKinds[clock], Unit: clockUnits[cmp.Or(unit, s[prefix+"unit"])], UTC: s.flag(prefix + "isadjustedtoutc")}
		if t.Unit == 0 {
			return t, fmt.Errorf("the option \"%s=%s\" needs the unit MILLIS, MICROS or NANOS", key, name)
		}
	case annotatedKinds[name] != 0:
		t.Kind = annotatedKinds[name]
	default:
		return t, fmt.Errorf("the option \"%s=%s\" names no known type", key, name)
	}
	return t, nil
}

func (s settings) decimalType(precision, scale int) (column.Type, error) {
	physical, ok := map[string]parquet.Type{
		"INT32": parquet.TypeInt32, "INT64": parquet.TypeInt64, "BYTE_ARRAY": parquet.TypeByteArray, "FIXED_LEN_BYTE_ARRAY": parquet.TypeFixedLenByteArray,
	}[s["type"]]
	if !ok || !isDecimal(precision, scale) {
		return column.Type{}, errors.New("a DECIMAL needs a physical type, a precision, and a scale that is no larger")
	}
	return decimalType(precision, scale, physical, s.count("length")), nil
}
