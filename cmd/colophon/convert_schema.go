package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// knownSchema returns the schema from --schema or else from the tables among the
// inputs, if there is one.
func (c *conversion) knownSchema() (schema column.Schema, err error) {
	for _, t := range c.tables() {
		if schema.Fields == nil {
			schema = t.Schema
		} else if schema, err = table.MergeSchemas(schema, t.Schema); err != nil {
			return schema, fmt.Errorf("%s: %w in an earlier input", t.Files[0].Name(), err)
		}
	}
	if c.schemaPath == "" {
		return c.withIndexColumns(schema), nil
	}
	text, err := readSmallFile(c.schemaPath)
	if err != nil {
		return schema, fmt.Errorf("--schema: %w", err)
	}
	declared, err := columnar.ParseSchema(text)
	if err != nil {
		return schema, fmt.Errorf("--schema: %w", err)
	}
	// Schema text does not tell a variant from a struct, or name a reference system.
	stored := colpath.Index(schema)
	for n := range colpath.Walk(declared) {
		if twin, ok := stored[n.Key]; ok && twin.Type.Kind == n.Type.Kind {
			n.Type.Origin = twin.Type.Origin
		}
	}
	return declared, nil
}

func (c *conversion) tables() (tables []*table.Dataset) {
	for _, in := range c.inputs {
		if in.table != nil {
			tables = append(tables, filesOf(in.table))
		}
	}
	return tables
}

// withIndexColumns adds a column for each named pandas index that is only a range,
// unless OUT is going to have the very rows of one file.
func (c *conversion) withIndexColumns(schema column.Schema) column.Schema {
	tables := c.tables()
	if len(tables) == 0 || len(c.inputs) == 1 && len(tables[0].Files) == 1 && len(c.writer.SortBy) == 0 && c.writer.Format == columnar.Parquet {
		return schema
	}
	for _, t := range tables {
		for _, name := range t.IndexColumns() {
			if schema.Index(name) < 0 {
				schema.Fields = append(slices.Clip(schema.Fields), column.Field{Name: name, Type: column.Type{Kind: column.Int64}, Nullable: true})
				c.note(fmt.Sprintf("the pandas index %q, which was only a range, is stored as a column", name))
			}
		}
	}
	return schema
}

// inheritMetadata takes over the pairs that the tables agree on. The writer makes
// those that describe the data true of OUT.
func (c *conversion) inheritMetadata() {
	var common map[string]string
	for _, in := range c.inputs {
		if in.table == nil {
			continue
		}
		pairs := in.table.Metadata()
		if common == nil {
			common = pairs
		}
		maps.DeleteFunc(common, func(key, value string) bool {
			other, ok := pairs[key]
			return !ok || other != value
		})
	}
	if common != nil {
		maps.Copy(common, c.writer.Metadata)
		c.writer.Metadata = common
	}
}
