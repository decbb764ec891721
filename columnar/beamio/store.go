package beamio

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"sync/atomic"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
)

var remoteOptions atomic.Pointer[func(url string) *remote.Options]

// RegisterRemote gives the function that a worker asks for the options of a store's URL, such as
// a Credentials callback. It may return nil. Call it from an init function, so that workers do too.
func RegisterRemote(options func(url string) *remote.Options) { remoteOptions.Store(&options) }

var (
	isURL = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`).MatchString
	// hasQuery passes a ? that is a wildcard, as in year=202?/month=1.
	hasQuery = regexp.MustCompile(`\?[\w.-]+=`).MatchString
)

// checkPath refuses a path that must not, or cannot, be put into a pipeline. Its error does not quote it.
func checkPath(path string) error {
	switch {
	case path == "" || !utf8.ValidString(path):
		return fault.New(fs.ErrInvalid, "the path is empty, or is not UTF-8")
	case !isURL(path):
		return nil
	case hasQuery(path):
		return fault.New(fs.ErrInvalid, "the URL has a query, which would put a secret into the pipeline: give the workers their credentials by the environment or RegisterRemote")
	}
	// This only parses. The endpoint stands for any that the workers have and this machine lacks.
	_, err := remote.FS(context.Background(), path, &remote.Options{Anonymous: true, Endpoint: "http://localhost"})
	if errors.Is(err, fs.ErrInvalid) || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func openStore(ctx context.Context, url string) (*objects.FS, error) {
	var o *remote.Options
	if options := remoteOptions.Load(); options != nil && *options != nil {
		o = (*options)(url)
	}
	fsys, err := remote.FS(ctx, url, o)
	if err != nil {
		return nil, err
	}
	return fsys.(*objects.FS), nil
}
