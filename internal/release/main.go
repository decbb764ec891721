// Command release builds an archive of static binaries for each platform, into
// dist/. Run it at the top of the repository:
//
//	go run ./internal/release v1.0.0 [OS/ARCH...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const versionVariable = "github.com/colophon/colophon/internal/sys/version.release"

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// papers go into each archive beside the binaries, under these names.
var papers = map[string]string{
	"README.md":                 "README.md",
	"CHANGELOG.md":              "CHANGELOG.md",
	"brotli-dictionary.LICENSE": "internal/kernel/compress/brotli/dictionary.LICENSE",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], "v") {
		log.Fatal("usage: go run ./internal/release vX.Y.Z [OS/ARCH...]")
	}
	if len(os.Args) > 2 {
		platforms = os.Args[2:]
	}
	if err := release(os.Args[1], "dist"); err != nil {
		log.Fatal(err)
	}
}

func release(version, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := build(version, platform)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// build returns one platform's archive, which holds one folder, and its name.
func build(version, platform string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "colophon-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	goos, goarch, _ := strings.Cut(platform, "/")
	name = strings.Join([]string{"colophon", version, goos, goarch}, "-")
	folder := filepath.Join(stage, name)
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X "+versionVariable+"="+version, "-o", folder+"/", "./cmd/...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return "", nil, err
	}
	for to, from := range papers {
		text, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, to), text, 0o644)
		}
		if err != nil {
			return "", nil, err
		}
	}
	var b bytes.Buffer
	if goos == "windows" {
		name, err = name+".zip", writeZip(&b, os.DirFS(stage))
	} else {
		name, err = name+".tar.gz", writeTar(&b, os.DirFS(stage))
	}
	return name, b.Bytes(), err
}

func writeZip(w io.Writer, files fs.FS) error {
	z := zip.NewWriter(w)
	return errors.Join(z.AddFS(files), z.Close())
}

func writeTar(w io.Writer, files fs.FS) error {
	z := gzip.NewWriter(w)
	t := tar.NewWriter(z)
	return errors.Join(t.AddFS(files), t.Close(), z.Close())
}
