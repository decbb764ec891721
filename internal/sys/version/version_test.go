package version

import (
	"runtime/debug"
	"testing"
)

func TestCreatedBy(t *testing.T) {
	const pseudo = "v0.0.0-20250301120000-0123456789ab"
	commit := []debug.BuildSetting{{Key: "vcs.revision", Value: "fedcba"}}
	command := func(version string, settings []debug.BuildSetting) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: module, Version: version}, Settings: settings}
	}
	importer := func(m debug.Module) *debug.BuildInfo {
		m.Path = module
		return &debug.BuildInfo{Main: debug.Module{Path: "example.com/app", Version: "v9.0.0"}, Deps: []*debug.Module{&m}, Settings: commit}
	}
	for info, want := range map[*debug.BuildInfo]string{
		command("v1.2.0", commit):                 "1.2.0 (build fedcba)",
		command(pseudo+"+dirty", commit):          pseudo[1:] + "+dirty (build fedcba)",
		command("(devel)", nil):                   "0.0.0-devel (build unknown)",
		importer(debug.Module{Version: "v1.2.0"}): "1.2.0 (build unknown)",
		importer(debug.Module{Version: pseudo}):   pseudo[1:] + " (build 0123456789ab)",
		importer(debug.Module{Version: "v1.2.0", Replace: &debug.Module{Path: "../clone", Version: "(devel)"}}): "0.0.0-devel (build unknown)",
	} {
		if got := identify(info).createdBy(); got != "colophon version "+want {
			t.Errorf("got %q, want version %s", got, want)
		}
	}
}
