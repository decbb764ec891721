package remote

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// A statusError is a server's refusal. It keeps one word of the body, because the rest may
// repeat the signature.
type statusError struct {
	code   int
	reason string // the store's own word, such as AccessDenied
	size   int64  // of the object, or -1
	advice string
}

func (s statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", s.code, http.StatusText(s.code)))
	if s.reason != "" {
		text += " (" + s.reason + ")"
	}
	if s.advice != "" {
		text += "; " + s.advice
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
	return s.code == http.StatusBadRequest && s.advice == "" || s.code == http.StatusRequestedRangeNotSatisfiable || s.code == http.StatusNotImplemented
}

// mayPass reports whether the same request is worth another attempt.
func (s statusError) mayPass() bool {
	switch s.reason {
	case "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "SlowDown", "InternalError", "ServiceUnavailable":
		return true
	}
	return s.code == http.StatusTooManyRequests || s.code == http.StatusRequestTimeout || s.code >= 500 && s.code != http.StatusNotImplemented
}

// reasonIn finds the word in the XML of S3 and Azure, and in the JSON of WebHDFS and OAuth.
var reasonIn = regexp.MustCompile(`(?:<Code>|"(?:exception|error)"\s*:\s*")([A-Za-z_]{1,64})["<]`)

func reasonOf(body []byte) string {
	if match := reasonIn.FindSubmatch(body); match != nil {
		return string(match[1])
	}
	return ""
}

func statusOf(r *response) statusError {
	s := statusError{code: r.code, reason: reasonOf(r.refusal), size: -1}
	digits, ok := strings.CutPrefix(strings.ToLower(r.header.Get("Content-Range")), "bytes */")
	if size, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
		s.size = size
	}
	return s
}

// hasStatus reports whether err is a refusal with that status.
func hasStatus(err error, code int) bool {
	s, ok := errors.AsType[statusError](err)
	return ok && s.code == code
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// errNotUnderstood is transient, since S3 sends its status before it knows how a long request ends.
var errNotUnderstood = transient{error: errors.New("the reply is cut short, or is not that of a store; is the endpoint right?")}

// xmlInto returns what decodes a reply into v, whose XMLName says what it must be.
func xmlInto[T any](v *T) func([]byte) error {
	return func(body []byte) error {
		*v = *new(T)
		if xml.Unmarshal(body, v) == nil {
			return nil
		}
		if !bytes.Contains(body, []byte("<Error")) {
			return errNotUnderstood
		}
		s := statusError{code: http.StatusOK, reason: reasonOf(body), advice: "the body is an error"}
		if s.mayPass() {
			return transient{error: s}
		}
		return s
	}
}
