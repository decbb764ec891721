package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
)

var completionCommand = &command{
	name:     "completion",
	operands: "SHELL",
	summary:  "print a script that completes commands and flags",
	details:  "SHELL is bash, zsh or fish. Put its line from the examples into the shell's startup file; in zsh, after compinit.",
	examples: []string{
		`eval "$(colophon completion bash)"`,
		"source <(colophon completion zsh)",
		"colophon completion fish | source",
	},
	setup: func(s *session, _ *flag.FlagSet) func([]string) error {
		return func(args []string) error {
			print := map[string]func(io.Writer, []*command){"bash": printBash, "zsh": printZsh, "fish": printFish}[strings.Join(args, " ")]
			if print == nil {
				return usagef("name one shell: %s", shells)
			}
			print(s.stdout, s.commands)
			return nil
		}
	},
}

const shells = "bash zsh fish"

// An option is what a shell needs to know of a flag.
type option struct {
	name, about string
	value       string // what the help calls it; "" if the flag takes none
	choices     string // separated by spaces
}

func (o option) takesFile() bool { return o.value == "file" || o.value == "folder" }

func optionsOf(c *command) []option {
	options := []option{{name: "help", about: "show the flags, with examples"}}
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.setup(new(session), flags)
	flags.VisitAll(func(f *flag.Flag) {
		o := option{name: f.Name}
		o.value, o.about = flag.UnquoteUsage(f)
		for _, end := range []string{" (default", "; ", ". "} {
			o.about, _, _ = strings.Cut(o.about, end)
		}
		if choice, ok := f.Value.(choice); ok {
			o.choices = strings.Join(choice.words, " ")
		}
		options = append(options, o)
	})
	return options
}

// quoted returns s as one word of bash, zsh or fish. It has no backslash.
func quoted(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// printBash needs no package of completions. Bash splits --flag=value into three words,
// and a path with a key=value folder likewise, so the script completes such paths itself.
func printBash(w io.Writer, commands []*command) {
	fmt.Fprint(w, `_colophon() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} flags= words=
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
  [[ $word == = ]] && word=
  COMPREPLY=()
  case ${COMP_WORDS[1]} in
`)
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
		fmt.Fprintf(w, "  %s)\n    case $before in\n", c.name)
		var flags []string
		for _, o := range optionsOf(c) {
			flags = append(flags, dashed(o.name))
			if o.choices != "" {
				fmt.Fprintf(w, "    %s) words=%s ;;\n", dashed(o.name), quoted(o.choices))
			} else if o.value != "" && !o.takesFile() {
				fmt.Fprintf(w, "    %s) words=' ' ;;\n", dashed(o.name))
			}
		}
		if c.operands == "SHELL" {
			fmt.Fprintf(w, "    %s) words=%s ;;\n", c.name, quoted(shells))
		}
		fmt.Fprintf(w, "    esac\n    flags=%s ;;\n", quoted(strings.Join(flags, " ")))
	}
	fmt.Fprintf(w, `  esac
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    words=%s
  elif [[ -z $words && $word == -* ]]; then
    words=$flags
  fi
  if [[ -n $words ]]; then
    compopt +o default 2>/dev/null
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    return
  fi
  local path=${COMP_LINE:0:COMP_POINT} found
  path=${path##* }
  local split='^[^-].*[^\\]=|^[^-]='
  [[ $COMP_WORDBREAKS == *=* && $path =~ $split ]] || return 0
  local kept=${BASH_REMATCH[0]//\\/}
  compopt +o default -o filenames -o nospace 2>/dev/null
  while IFS= read -r found; do
    [[ -d $found ]] && found+=/
    COMPREPLY+=("${found#"$kept"}")
  done < <(compgen -f -- "${path//\\/}")
}
complete -o default -F _colophon colophon
`, quoted(strings.Join(names, " ")))
}

// printZsh prints what works both sourced and as the file _colophon in fpath.
func printZsh(w io.Writer, commands []*command) {
	fmt.Fprint(w, "#compdef colophon\n_colophon() {\n  local -a verbs=(\n")
	for _, c := range commands {
		fmt.Fprintf(w, "    %s\n", quoted(c.name+":"+c.summary))
	}
	fmt.Fprint(w, `  )
  if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command verbs
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
`)
	for _, c := range commands {
		fmt.Fprintf(w, "  %s) _arguments -S \\\n", c.name)
		for _, o := range optionsOf(c) {
			name, value := "*"+dashed(o.name), ""
			switch {
			case o.choices != "":
				value = "(" + o.choices + ")"
			case o.takesFile():
				value = "_files"
			}
			if o.value != "" {
				name += "="
				value = ":" + o.value + ":" + value
			}
			fmt.Fprintf(w, "    %s \\\n", quoted(name+"["+o.about+"]"+value))
		}
		operands := "*:path:_files"
		if c.operands == "SHELL" {
			operands = ":shell:(" + shells + ")"
		}
		fmt.Fprintf(w, "    %s ;;\n", quoted(operands))
	}
	fmt.Fprint(w, `  esac
}
if [[ $funcstack[1] == _colophon ]]; then
  _colophon "$@"
else
  compdef _colophon colophon
fi
`)
}

func printFish(w io.Writer, commands []*command) {
	fmt.Fprint(w, "function __colophon_runs\n  test \"$(commandline -opc | head -n 2 | tail -n +2)\" = \"$argv\"\nend\ncomplete -c colophon -e\n")
	for _, c := range commands {
		fmt.Fprintf(w, "complete -c colophon -n '__colophon_runs; or __colophon_runs help' -f -a %s -d %s\n", c.name, quoted(c.summary))
		start := fmt.Sprintf("complete -c colophon -n '__colophon_runs %s'", c.name)
		if c.operands == "SHELL" {
			fmt.Fprintln(w, start, "-f -a", quoted(shells))
		}
		for _, o := range optionsOf(c) {
			kind, value := "-l", ""
			if len(o.name) == 1 {
				kind = "-o"
			}
			switch {
			case o.choices != "":
				value = " -x -a " + quoted(o.choices)
			case o.takesFile():
				value = " -r"
			case o.value != "":
				value = " -x"
			}
			fmt.Fprintf(w, "%s %s %s%s -d %s\n", start, kind, o.name, value, quoted(o.about))
		}
	}
}
