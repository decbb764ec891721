package metadata

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

const (
	sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"
	huggingFaceKey = "huggingface"
)

// RestatesSchema reports whether other programs keep a file's schema under that
// key. They believe it over the file, so a stale one hides columns or misreads them.
func RestatesSchema(key string) bool {
	return slices.Contains([]string{
		arrow.Key, pandasKey, sparkSchemaKey, "parquet.avro.schema", "avro.schema", "iceberg.schema",
		"parquet.proto.descriptor", "parquet.proto.class", "thrift.descriptor", "thrift.class", "pig.schema", huggingFaceKey,
	}, key) || strings.HasPrefix(key, "dremio.arrow.schema")
}

// describes reports whether a pair can stop being true when rows are written anew.
func describes(key string) bool { return key == geoKey || RestatesSchema(key) }

// namesLegacyCalendar reports whether a pair makes Spark take dates for Julian ones. Ours
// never are, since they have been rebased when they were read.
func namesLegacyCalendar(key string, kv format.KeyValue) bool {
	marker, _ := strings.CutPrefix(key, "org.apache.spark.")
	return marker != key && (marker == "legacyDateTime" || marker == "legacyINT96" || marker == "timeZone" || marker == "version" && kv.Value < "3.1.0")
}

// addReferences notes the pairs that an input's values depend on, and refuses it if
// some input differs in one.
func (c *claims) addReferences(in *input) error {
	for n := range colpath.Walk(in.schema) {
		if key, ok := strings.CutPrefix(crsOf(&n.Type), "projjson:"); ok {
			c.refer(n.Path, key)
		}
	}
	// The values of a class label are positions in its list of names.
	if strings.Contains(in.pairs[huggingFaceKey].Value, `"ClassLabel"`) {
		c.refer("", huggingFaceKey)
	}
	if name := sparkInterval(in.pairs[sparkSchemaKey].Value); name != "" {
		c.refer(colpath.Join(name), sparkSchemaKey)
	}
	for _, r := range c.referenced {
		if c.disputed[r.key] {
			return c.refuse(r.path, "the values depend on the pair %s, and the inputs differ in it", r.key)
		}
		if r.key == sparkSchemaKey && (c.reshaped || c.Bare) {
			return c.refuse(r.path, "only the pair %s says that the values are intervals, and it is not true of the output", r.key)
		}
	}
	return nil
}

// A reference is the key of a pair that a column's values depend on.
type reference struct{ key, path string }

func (c *claims) refer(path string, keys ...string) {
	for _, key := range keys {
		if !slices.ContainsFunc(c.referenced, func(r reference) bool { return r.key == key }) {
			c.referenced = append(c.referenced, reference{key, path})
		}
	}
}

// sparkInterval returns the name of a column that Spark's schema calls an interval,
// or that holds one. Parquet has such values as bare integers.
func sparkInterval(schema string) string {
	if !strings.Contains(schema, `"interval `) {
		return ""
	}
	d := cmp.Or(parseDocument(schema), new(document))
	for _, f := range member[[]any](d.object, "fields") {
		field, _ := f.(object)
		if intervalType.MatchString(encode(object{"type": field["type"]})) {
			return member[string](field, "name")
		}
	}
	return ""
}

var intervalType = regexp.MustCompile(`[tT]ype":"interval `)

// addUnparsed adds the inputs' pairs that are not recomputed: those that the values
// depend on, and of the given ones those that still describe the output.
func (c *claims) addUnparsed(pairs map[string]format.KeyValue, inherited map[string]bool, rows int64) {
	sameColumns := !c.reshaped && !c.Bare
	for key, kv := range c.common {
		keep := inherited[key] && describes(key) && sameColumns
		switch key {
		case arrow.Key:
			keep = keep && c.arrow.first == nil
		case pandasKey, geoKey:
			// These tell of rows too, so a malformed one can only follow a plain copy.
			keep = keep && c.files == 1 && c.rows == rows && !c.unvouched && !c.Sorted && parseDocument(kv.Value) == nil
		default:
			referenced := slices.ContainsFunc(c.referenced, func(r reference) bool { return r.key == key })
			keep = keep || referenced && (sameColumns || key != sparkSchemaKey)
		}
		if _, given := pairs[key]; keep && !given {
			pairs[key] = kv
		}
	}
}
