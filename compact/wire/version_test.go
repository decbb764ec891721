package wire_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCodeOfAnUnsupportedVersionDoesNotCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	const generated = "../rpc/internal/exception/exception_thrift.go"
	text, err := os.ReadFile(generated)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	newer, overlay := filepath.Join(dir, "newer.go"), filepath.Join(dir, "overlay.json")
	replacement, _ := json.Marshal(map[string]any{"Replace": map[string]string{generated: newer}})
	for name, content := range map[string]string{
		newer:   strings.Replace(string(text), "CodeVersion", "CodeVersion99", 1),
		overlay: string(replacement),
	} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.Command("go", "build", "-overlay", overlay, filepath.Dir(generated)).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "undefined: wire.SupportsGeneratedCodeVersion99") {
		t.Errorf("go build gives %v\n%s", err, out)
	}
}
