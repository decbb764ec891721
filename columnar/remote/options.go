package remote

import (
	"cmp"
	"context"
	"net/http"
	"time"
)

// Options say how requests are made. Nil, or a zero field, means the default.
type Options struct {
	// Client makes the requests.
	Client *http.Client
	// Header is added to each request, but does not follow a redirect to another host.
	Header http.Header
	// Attempts is how many times in a row a request may fail, with a pause that
	// doubles from about 100 ms. The default is 6.
	Attempts int
	// Timeout is how long a request may go with nothing sent or received. The default is 30 s.
	Timeout time.Duration
	// DownloadLimit is the most bytes that are copied to a temporary file when a
	// server ignores ranges. The default is 4 GiB.
	DownloadLimit int64

	// The rest are for [FS].

	// Credentials replaces those of the environment. It is called for the first request, and again
	// shortly before its result expires, or when the store says that it has. Calls do not overlap.
	Credentials func(context.Context) (Credentials, error)
	// Anonymous sends no credentials, whatever the environment has.
	Anonymous bool
	// Endpoint replaces the store's address, as in http://localhost:9000.
	Endpoint string
	// Region is where an S3 bucket is tried first.
	Region string
	// Requests is the most that are in flight. The default is 64.
	Requests int
	// PartBytes is the size of an upload's parts, of which a writer holds about ten. The default is
	// 8 MiB. S3 and GCS want at least 5 MiB.
	PartBytes int
}

// settled returns a copy of o, which may be nil, with the defaults.
func (o *Options) settled() Options {
	s := *cmp.Or(o, new(Options))
	s.Header = s.Header.Clone()
	s.Attempts = cmp.Or(max(s.Attempts, 0), 6)
	s.Timeout = cmp.Or(max(s.Timeout, 0), 30*time.Second)
	s.DownloadLimit = cmp.Or(max(s.DownloadLimit, 0), 4<<30)
	s.Requests = cmp.Or(max(s.Requests, 0), 64)
	s.PartBytes = cmp.Or(max(s.PartBytes, 0), 8<<20)
	return s
}
