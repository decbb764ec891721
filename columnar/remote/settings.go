package remote

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// env returns the first of some variables that is set. A file of variables from Windows leaves a
// carriage return on each.
func env(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// inHome returns "" if there is no home folder.
func inHome(steps ...string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, filepath.Join(steps...))
}

// readSettings returns nil for a file that is not there.
func readSettings(path string) ([]byte, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = inHome(rest)
	}
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, badSetting("%v", err)
	case strings.Contains(string(data), "\x00"):
		return nil, badSetting("%s is not UTF-8: it has zero bytes, as UTF-16 does", path)
	}
	return []byte(strings.TrimPrefix(string(data), "\ufeff")), nil
}

// settings are the sections of an INI file. A key that is indented under one with no value is joined to it by a dot.
type settings map[string]map[string]string

var (
	sectionLine = regexp.MustCompile(`^\[(.*?)\]`)
	settingLine = regexp.MustCompile(`^([\w.-]+)\s*[=:]\s*(.*)$`)
	lineComment = regexp.MustCompile(`\s[#;].*`)
)

// readINI never quotes a line, which may be secret.
func readINI(path string) (settings, error) {
	data, err := readSettings(path)
	all := settings{}
	var section map[string]string
	parent, parentIndent := "", 0
	for i, raw := range strings.Split(string(data), "\n") {
		line := strings.TrimSpace(raw)
		indent := strings.Index(raw, line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			name := strings.Join(strings.Fields(strings.ReplaceAll(match[1], `"`, "")), " ")
			if all[name] == nil {
				all[name] = map[string]string{}
			}
			section, parent = all[name], ""
			continue
		}
		match := settingLine.FindStringSubmatch(line)
		switch {
		case match == nil && indent > 0: // it continues a value that nothing here reads
			continue
		case match == nil || section == nil:
			return nil, badSetting("%s, line %d: expected a [section], and then lines of name = value", path, i+1)
		}
		key, value := strings.ToLower(match[1]), match[2]
		if key != "credential_process" {
			value = strings.Trim(lineComment.ReplaceAllString(value, ""), " \t\"'")
		}
		switch {
		case parent != "" && indent > parentIndent:
			key = parent + key
		case value == "":
			parent, parentIndent = key+".", indent
		default:
			parent = ""
		}
		section[key] = value
	}
	return all, err
}
