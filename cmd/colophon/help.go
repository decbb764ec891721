package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
)

const helpWidth = 80

func printOverview(w io.Writer) {
	fmt.Fprint(w, "Colophon reads, queries and writes Apache Parquet and Apache CarbonData.\n\n")
	fmt.Fprint(w, "Usage: colophon COMMAND [flags] ARGUMENTS\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-10s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, `
PATH is a file, a folder, a glob or a URL, and several are read as one table. A
file may be CSV or JSON too. Flags may come before or after them.
The exit status is 0, or 1 for bad data or I/O, or 2 for bad usage.

Examples:
  colophon convert trips.csv trips.parquet
  colophon cat trips.parquet --where "city = 'Oslo'" --limit 10

Run 'colophon COMMAND --help' for a command's flags, or 'colophon --version'.
`)
}

func printHelp(w io.Writer, c *command, flags *flag.FlagSet) {
	fmt.Fprintf(w, "Usage: colophon %s [flags] %s\n\n", c.name, c.operands)
	printWrapped(w, "", strings.ToUpper(c.summary[:1])+c.summary[1:]+". "+c.details)
	heading := "\nFlags:\n"
	flags.VisitAll(func(f *flag.Flag) {
		fmt.Fprint(w, heading)
		heading = ""
		value, usage := flag.UnquoteUsage(f)
		fmt.Fprintln(w, " ", strings.TrimSpace(dashed(f.Name)+" "+strings.ToUpper(value)))
		printWrapped(w, "        ", usage)
	})
	fmt.Fprint(w, "\nExamples:\n")
	for _, example := range c.examples {
		fmt.Fprintln(w, " ", example)
	}
}

// dashed returns a flag's name as it is typed.
func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func printWrapped(w io.Writer, indent, paragraph string) {
	line := ""
	for _, word := range strings.Fields(paragraph) {
		if line != "" && len(indent)+len(line)+len(word) >= helpWidth {
			fmt.Fprintln(w, indent+line[1:])
			line = ""
		}
		line += " " + word
	}
	fmt.Fprintln(w, indent+strings.TrimSpace(line))
}
