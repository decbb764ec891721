package sasl

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// The one message of PLAIN, from RFC 4616, has three fields separated by NUL:
// the user to act as, which is usually empty, the user and the password.
const plainName = "PLAIN"

// PlainClient returns the mechanism PLAIN, which sends the password as it is.
// Use it over TLS or on a network that you trust.
func PlainClient(user, password string) Client {
	return plainClient(func() ([]byte, error) {
		if strings.Contains(user+password, "\x00") {
			return nil, errors.New("the user or the password has a NUL byte")
		}
		return []byte("\x00" + user + "\x00" + password), nil
	})
}

// A plainClient is a function, so that printing it shows no password.
type plainClient func() ([]byte, error)

func (plainClient) Name() string { return plainName }

func (c plainClient) Start(context.Context) (ClientExchange, error) { return c, nil }

func (c plainClient) Respond([]byte) ([]byte, bool, error) {
	response, err := c()
	return response, true, err
}

// PlainServer returns the mechanism PLAIN, which lets in the users for whom check
// returns true. An empty user or password is refused without a check, and so is
// a client that asks to act as another user.
func PlainServer(check func(ctx context.Context, user, password string) bool) Server {
	return plainServer(check)
}

type plainServer func(ctx context.Context, user, password string) bool

func (plainServer) Name() string { return plainName }

func (s plainServer) Accept(ctx context.Context) (ServerExchange, error) {
	return &plainExchange{ctx: ctx, check: s}, nil
}

type plainExchange struct {
	ctx   context.Context
	check plainServer
	user  string
}

func (e *plainExchange) User() string { return e.user }

func (e *plainExchange) Challenge(response []byte) ([]byte, bool, error) {
	fields := strings.SplitN(string(response), "\x00", 4)
	if len(fields) != 3 {
		return nil, false, errors.New("the PLAIN response does not have three fields")
	}
	actAs, user, password := fields[0], fields[1], fields[2]
	switch {
	case user == "" || password == "":
		return nil, false, errors.New("the user or the password is empty")
	case actAs != "" && actAs != user:
		return nil, false, fmt.Errorf("user %.100q may not act as another", user)
	case !e.check(e.ctx, user, password):
		return nil, false, fmt.Errorf("user %.100q is unknown or gave the wrong password", user)
	}
	e.user = strings.Clone(user) // without the password's memory
	return nil, true, nil
}
