package main

import (
	"flag"
	"fmt"

	"github.com/colophon/colophon/internal/text"
)

var schemaCommand = &command{
	name:     "schema",
	operands: "PATH...",
	summary:  "print the columns and their types",
	details:  "convert --schema reads this text back.",
	examples: []string{
		"colophon schema trips.parquet",
		"colophon schema trips.parquet > trips.schema",
		"colophon schema trips.csv --json | jq -r '.[].name'",
	},
	setup: setupSchema,
}

func setupSchema(s *session, flags *flag.FlagSet) func([]string) error {
	s.readFlags(flags)
	asJSON := flags.Bool("json", false, "print a JSON array that has an object for each column")
	return func(paths []string) error {
		s.need.IsLimited = true // to no rows
		t, err := s.open(paths...)
		if err != nil {
			return err
		}
		if *asJSON {
			fmt.Fprintf(s.stdout, "%s\n", text.SchemaJSON(filesOf(t).Timed()))
		} else {
			fmt.Fprint(s.stdout, t.Schema())
		}
		if _, conflict := t.Select(nil); conflict != nil {
			s.notice(conflict.Error())
		}
		return nil
	}
}
