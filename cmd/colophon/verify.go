package main

import (
	"flag"
	"fmt"
)

var verifyCommand = &command{
	name:     "verify",
	operands: "PATH...",
	summary:  "check that a table is whole and consistent",
	details:  "It decodes everything, and checks checksums, counts, bounds and indexes against the data. The first fault ends it, with status 1.",
	examples: []string{
		"colophon verify trips.parquet",
		"colophon verify 'logs/*.parquet' --keys keys.tsv",
	},
	setup: setupVerify,
}

func setupVerify(s *session, flags *flag.FlagSet) func([]string) error {
	s.readFlags(flags)
	return func(paths []string) error {
		t, err := s.open(paths...)
		if err != nil {
			return err
		}
		if err := t.Verify(s.ctx); err != nil {
			return err
		}
		s.stats.GroupsRead, s.stats.RowsScanned = int64(len(t.Splits())), t.NumRows()
		fmt.Fprintln(s.stdout, "ok:", countRows(t.NumRows()))
		return nil
	}
}

func countRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}
