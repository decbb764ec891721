package idl

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// facts lists every field and enum value of the formats' IDL, as the tables in
// the shared folder do: file, kind, type, id, requiredness, field type, name and default.
func facts(t *testing.T) (rows [][]string) {
	paths, _ := filepath.Glob("../../../idl/*.thrift")
	files, err := Load(paths, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		add := func(cells ...string) { rows = append(rows, append([]string{file.Name + ".thrift"}, cells...)) }
		for _, e := range file.Enums {
			for _, v := range e.Values {
				add("enum", e.Name, fmt.Sprint(v.Value), "", "", v.Name, "")
			}
		}
		for _, s := range file.Structs {
			kind := map[bool]string{false: "struct", true: "union"}[s.Union]
			if len(s.Fields) == 0 {
				add(kind, s.Name, "", "", "", "", "")
			}
			for _, f := range s.Fields {
				if f.ID >= 22 && file.Name != "parquet" {
					continue // Colophon's own additions to CarbonData
				}
				need, initial := "", ""
				if f.Required {
					need = "required"
				} else if f.Optional && !s.Union {
					need = "optional"
				}
				if f.Default != nil {
					initial = outlineValue(f.Default, f.Type)
				}
				add(kind, s.Name, fmt.Sprint(f.ID), need, f.Type.String(), f.Name, initial)
			}
		}
	}
	return rows
}

// table reads a table of fields, and spells its cells as facts does.
func table(t *testing.T, format string) (lines []string) {
	data, err := os.ReadFile(sharedtest.Path(t, format, "fields.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	prefix := regexp.MustCompile(`\w+\.| `)
	for _, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")[1:] {
		cells := strings.Split(line, "\t")
		if format == "parquet" {
			cells = append([]string{"parquet.thrift"}, cells...)
			cells[7] = strings.NewReplacer("true", "1", "false", "0").Replace(cells[7])
		}
		for i := range cells {
			if cells[i] == "-" || cells[i] == "default" || i == 4 && cells[1] == "union" {
				cells[i] = ""
			}
		}
		cells[5] = prefix.ReplaceAllString(cells[5], "")
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func TestFormatsIDLMatchesTheTablesOfFields(t *testing.T) {
	want := append(table(t, "parquet"), table(t, "carbondata")...)
	var got []string
	for _, row := range facts(t) {
		if row[0] != "parquet.thrift" {
			row = row[:7] // CarbonData's table has no defaults
		}
		got = append(got, strings.Join(row, "|"))
	}
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("the IDL lacks %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("the tables lack %s", line)
		}
	}
}
