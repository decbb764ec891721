package main

import (
	"flag"
	"fmt"
)

var schemaCommand = &command{
	name:     "schema",
	operands: "PATH",
	summary:  "print the columns and their types",
	details:  "convert --schema reads this text back.",
	examples: []string{
		"colophon schema trips.parquet",
		"colophon schema trips.parquet > trips.schema",
	},
	setup: setupSchema,
}

func setupSchema(s *session, flags *flag.FlagSet) func([]string) error {
	s.openFlags(flags)
	s.schemaFlag(flags)
	return func(args []string) error {
		path, err := onePath(args)
		if err != nil {
			return err
		}
		t, err := s.open(path)
		if err != nil {
			return err
		}
		fmt.Fprint(s.stdout, t.Schema())
		if _, conflict := t.Select(nil); conflict != nil {
			s.notice(conflict.Error())
		}
		return nil
	}
}
