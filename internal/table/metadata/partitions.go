package metadata

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
)

// PartitionsKey holds, as schema text, the columns that are in the names of a file's folders. A
// name alone does not tell the string "12" from a number.
const PartitionsKey = "colophon.partitions"

// NullPartition stands for null in the name of a folder.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// PartitionTypes are those that some files state for their partition keys.
type PartitionTypes struct {
	last  string
	types map[string][]column.Type
}

// Add passes over a pair that is malformed.
func (p *PartitionTypes) Add(f format.File) {
	for _, kv := range f.Metadata() {
		if kv.Key != PartitionsKey || kv.Value == p.last {
			continue
		}
		if p.types == nil {
			p.types = map[string][]column.Type{}
		}
		p.last = kv.Value
		s, _ := text.ParseSchema(kv.Value)
		for _, key := range s.Fields {
			p.types[key.Name] = append(p.types[key.Name], key.Type)
		}
	}
}

// Of returns the type that holds all those stated for a key, if there is one.
func (p *PartitionTypes) Of(key string) (t column.Type, ok bool) {
	for i, stated := range p.types[key] {
		if i == 0 {
			t = stated
		}
		t, ok = cast.Wider(t, stated)
		if !ok {
			break
		}
	}
	return t, ok && !vec.Nested(&t)
}

// setPartitions states the output's own keys. It keeps those of the inputs that are no columns of
// the output, which is then likely to take their place inside a partition.
func (c *claims) setPartitions(pairs map[string]format.KeyValue) {
	delete(pairs, PartitionsKey)
	keys, _ := text.ParseSchema(c.common[PartitionsKey].Value)
	keys.Fields = slices.DeleteFunc(keys.Fields, func(f column.Field) bool { return c.Schema.Index(f.Name) >= 0 || c.Keys.Index(f.Name) >= 0 })
	keys.Fields = append(keys.Fields, c.Keys.Fields...)
	if len(keys.Fields) > 0 {
		pairs[PartitionsKey] = format.KeyValue{Key: PartitionsKey, Value: keys.String()}
	}
}
