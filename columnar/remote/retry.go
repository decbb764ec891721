package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 20 * time.Second
)

// A transient error may not happen again.
type transient struct {
	error
	after time.Duration // the pause that the server asked for
}

func (t transient) Unwrap() error { return t.error }

// retry calls attempt until it succeeds, or fails in a way that is not transient,
// or has failed too many times with no progress.
func (f *File) retry(ctx context.Context, attempt func() (progress bool, err error)) error {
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
		if failures >= f.o.Attempts {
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

// A statusError is a response that is not the object.
type statusError struct {
	code   int
	reason string // the store's own word, such as AccessDenied
	size   int64  // of the object, or -1
}

func (s statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", s.code, http.StatusText(s.code)))
	if s.reason != "" {
		text += " (" + s.reason + ")"
	}
	return text
}

func (s statusError) Is(target error) bool {
	switch s.code {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	}
	return false
}

func (s statusError) refusesRange() bool {
	return s.code == http.StatusBadRequest || s.code == http.StatusRequestedRangeNotSatisfiable || s.code == http.StatusNotImplemented
}

var storeCode = regexp.MustCompile(`<Code>([A-Za-z]{1,64})</Code>`)

// refusal returns the error for a status. It keeps one word of the body, because
// the rest may repeat the signature.
func refusal(code int, r *response) error {
	s := statusError{code: code, size: r.statedSize()}
	body, _ := io.ReadAll(io.LimitReader(r, 4<<10)) // the status is the news
	if match := storeCode.FindSubmatch(body); match != nil {
		s.reason = string(match[1])
	}
	if code != http.StatusTooManyRequests && code != http.StatusRequestTimeout && (code < 500 || s.refusesRange()) {
		return s
	}
	t, header := transient{error: s}, r.header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		t.after = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		t.after = time.Until(at)
	}
	return t
}
