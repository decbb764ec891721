package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parseFlags parses flags wherever they stand before "--", and returns the rest.
func parseFlags(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	if flags.Lookup("n") != nil {
		args = spellCounts(flags, args)
	}
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return append(operands, literal...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

var shortCount = regexp.MustCompile(`^-n?([0-9]+)$`)

// spellCounts turns -5 and -n5, which the Unix head and tail take, into -n=5, unless they are a flag's value.
func spellCounts(flags *flag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		args[i] = shortCount.ReplaceAllString(args[i], "-n=$1")
		f := flags.Lookup(strings.TrimLeft(args[i], "-"))
		if f == nil || args[i][0] != '-' {
			continue
		}
		if _, isBool := f.Value.(interface{ IsBoolFlag() bool }); !isBool {
			i++
		}
	}
	return args
}

// listFlag declares a flag of column names joined by commas, which may repeat.
func listFlag(flags *flag.FlagSet, list *[]string, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		names, err := splitNames(s)
		*list = append(*list, names...)
		return err
	})
}

// splitNames splits at the commas outside double quotes, and keeps the quotes.
func splitNames(s string) (names []string, err error) {
	start, quoted := 0, false
	for i, c := range s + "," {
		quoted = quoted != (c == '"')
		if c == ',' && !quoted {
			names, start = append(names, strings.TrimSpace(s[start:i])), i+1
		}
	}
	switch {
	case quoted:
		return nil, errors.New("a quote is not closed")
	case slices.Contains(names, ""):
		return nil, errors.New("a column's name is missing")
	}
	return names, nil
}

// choiceFlag declares a flag that takes one of some words, in any case.
func choiceFlag(flags *flag.FlagSet, chosen *string, name, usage string, words ...string) {
	flags.Var(choice{chosen, words}, name, usage)
}

type choice struct {
	chosen *string
	words  []string
}

func (choice) String() string { return "" }

func (c choice) Set(s string) error {
	*c.chosen = strings.ToLower(s)
	if !slices.Contains(c.words, *c.chosen) {
		return fmt.Errorf("choose from %s", strings.Join(c.words, ", "))
	}
	return nil
}

// countFlag declares a flag that takes a whole number from least upwards.
func countFlag[T int | int64](flags *flag.FlagSet, count *T, name string, least T, usage string) {
	flags.Func(name, usage, func(s string) error {
		n, err := strconv.ParseInt(s, 10, 64)
		*count = T(n)
		if err != nil || int64(*count) != n || *count < least {
			return fmt.Errorf("give a whole number, at least %d", least)
		}
		return nil
	})
}

// sizeFlag declares a flag that takes bytes, such as 65536, 64K, 512MB or 2GiB.
func sizeFlag(flags *flag.FlagSet, size *int64, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		digits, shift := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(s), "B"), "I"), 0
		if i := strings.IndexAny(digits, "KMGT"); i >= 0 && i == len(digits)-1 {
			digits, shift = digits[:i], 10*(1+strings.IndexByte("KMGT", digits[i]))
		}
		n, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
		*size = n << shift
		if err != nil || n < 1 || n > math.MaxInt64>>shift {
			return errors.New("give a size such as 65536, 64K, 512M or 2G")
		}
		return nil
	})
}

// fileFlag declares a flag that names a file. An empty name, as an unset shell
// variable gives, is a mistake and does not turn the flag off.
func fileFlag(flags *flag.FlagSet, path *string, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		*path = s
		if s == "" {
			return errors.New("name a file")
		}
		return nil
	})
}
