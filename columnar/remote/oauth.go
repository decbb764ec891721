package remote

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// tokensFrom returns a source of bearer tokens, which an OAuth 2 server gives for a grant (RFC 6749, section 5).
func tokensFrom(o Options, endpoint string, grant func() (url.Values, error)) (source, error) {
	u, err := parseEndpoint(endpoint)
	if err != nil {
		return nil, err
	}
	o.Header = nil // which is for the store
	c := newClient(context.Background(), o, webServer{u})
	return func(ctx context.Context) (Credentials, error) {
		form, err := grant()
		if err != nil {
			return Credentials{}, err
		}
		var reply struct {
			Token   string      `json:"access_token"`
			Seconds json.Number `json:"expires_in"`
		}
		q := &request{method: http.MethodPost, header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, body: []byte(form.Encode())}
		_, err = c.call(ctx, q, func(body []byte) error {
			if json.Unmarshal(body, &reply) != nil || reply.Token == "" {
				return errors.New("the reply has no access token")
			}
			return nil
		})
		token := Credentials{Token: reply.Token}
		if seconds, _ := reply.Seconds.Int64(); seconds > 0 {
			token.Expires = time.Now().Add(time.Duration(seconds) * time.Second)
		}
		return token, err
	}, nil
}
