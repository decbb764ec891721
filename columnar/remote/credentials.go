package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

// Credentials are what a store knows its user by. Set the fields of one way. They print as nothing but their type.
type Credentials struct {
	// These are an access key of S3, or an HMAC key of GCS.
	AccessKeyID, SecretAccessKey, SessionToken string
	// AccountKey is Azure's shared key, in base64, and SAS a shared access signature.
	AccountKey, SAS string
	// Token is a bearer token for GCS or Azure, or a delegation token for WebHDFS.
	Token string

	// Expires, unless it is zero, is when they cease to work.
	Expires time.Time
}

// Format keeps the secrets out of logs.
func (Credentials) Format(f fmt.State, _ rune) { io.WriteString(f, "remote.Credentials{...}") }

// A source finds credentials. A nil one stands for anonymous access.
type source = func(context.Context) (Credentials, error)

func fixed(c Credentials) source { return func(context.Context) (Credentials, error) { return c, nil } }

// A keyring keeps a source's credentials until they are about to expire.
type keyring struct {
	source  source
	missing string        // the advice to one who is refused, and had none
	busy    chan struct{} // a lock that a context can stop waiting for
	held    atomic.Pointer[heldCredentials]
}

type heldCredentials struct {
	Credentials
	renewAt time.Time
}

// newKeyring calls find only if the options do not settle the matter.
func newKeyring(o Options, variables string, find func() (source, error)) (k *keyring, err error) {
	k = &keyring{source: o.Credentials, busy: make(chan struct{}, 1)}
	switch {
	case o.Anonymous:
		k.source = nil
	case o.Credentials == nil:
		k.source, err = find()
		if k.source == nil {
			k.missing = "no credentials were found: set " + variables
		}
	}
	return k, err
}

func (k *keyring) fresh() *Credentials {
	if h := k.held.Load(); h != nil && (h.Expires.IsZero() || time.Now().Before(h.renewAt)) {
		return &h.Credentials
	}
	return nil
}

// get returns empty credentials for anonymous access.
func (k *keyring) get(ctx context.Context) (*Credentials, error) {
	if k.source == nil {
		return new(Credentials), nil
	}
	if c := k.fresh(); c != nil {
		return c, nil
	}
	select {
	case k.busy <- struct{}{}:
		defer func() { <-k.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c := k.fresh(); c != nil {
		return c, nil
	}
	c, err := k.source(ctx)
	if err != nil {
		return nil, credentialsError{err}
	}
	h := &heldCredentials{c, c.Expires.Add(-min(5*time.Minute, time.Until(c.Expires)/2))}
	k.held.Store(h)
	return &h.Credentials, nil
}

// A credentialsError is not the store's answer, so it must not be taken for an absent or a forbidden object.
type credentialsError struct{ cause error }

func (e credentialsError) Error() string { return "getting credentials: " + e.cause.Error() }

func (e credentialsError) Is(target error) bool {
	return target != fs.ErrNotExist && target != fs.ErrPermission && errors.Is(e.cause, target)
}

// judge has a request made again if its credentials have expired, and the source has others.
func (k *keyring) judge(s statusError, q *request, r *response) error {
	isExpired := s.code == http.StatusUnauthorized || s.reason == "ExpiredToken" || s.reason == "TokenRefreshRequired" ||
		s.reason == "AuthenticationFailed" || s.reason == "InvalidToken"
	if s.Is(fs.ErrPermission) {
		s.advice = k.missing
	}
	if !isExpired || k.source == nil || q.credentials == nil {
		return s
	}
	if h := k.held.Load(); h != nil && &h.Credentials == q.credentials {
		k.held.CompareAndSwap(h, nil)
	}
	if c, err := k.get(r.ctx); err == nil && *c != *q.credentials {
		return transient{error: s}
	}
	s.advice = "the credentials are wrong, or have expired"
	return s
}

func badSetting(format string, args ...any) error { return fault.New(fs.ErrInvalid, format, args...) }
