package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

const maxPause = 20 * time.Second

// firstPause is a variable for tests.
var firstPause = 100 * time.Millisecond

// A transient error may not happen again.
type transient struct {
	error
	after time.Duration // the pause that the server asked for
}

func (t transient) Unwrap() error { return t.error }

// retry calls attempt until it succeeds, or fails in a way that is not transient,
// or has failed too many times with no progress.
func (c *client) retry(ctx context.Context, attempt func() (progress bool, err error)) error {
	failures, pause := 0, firstPause
	for {
		progress, err := attempt()
		t, again := errors.AsType[transient](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !again:
			return err
		case progress:
			failures, pause = 0, firstPause
		}
		failures++
		if failures >= c.Attempts {
			return fmt.Errorf("attempt %d of %[1]d: %w", failures, t.error)
		}
		select {
		case <-time.After(min(max(t.after, pause/2+rand.N(pause/2)), maxPause)):
			pause = min(2*pause, maxPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// failure classifies an error of the client or of a body.
func (r *response) failure(err error) error {
	err = withoutURL(cmp.Or(context.Cause(r.ctx), err))
	_, refused := errors.AsType[*fault.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	name, unnamed := errors.AsType[*net.DNSError](err)
	if refused || untrusted || unnamed && name.IsNotFound || errors.Is(err, http.ErrSchemeMismatch) {
		return err
	}
	return transient{error: err}
}

var secrets = regexp.MustCompile(`\?[^\s"]+|[^/\s"]+@`)

// withoutURL keeps query strings and passwords out of err, and out of all that it wraps.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if text := err.Error(); secrets.MatchString(text) {
		return errors.New(secrets.ReplaceAllString(text, ""))
	}
	return err
}

// retryAfter returns the pause that a server asks for, or 0.
func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}
