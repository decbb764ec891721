package remote

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/sys/objects"
)

func newGCS(ctx context.Context, at *location, o Options) (objects.Store, error) {
	emulator := env("STORAGE_EMULATOR_HOST")
	if emulator != "" && !strings.Contains(emulator, "://") {
		emulator = "http://" + emulator
	}
	o.Endpoint = cmp.Or(o.Endpoint, emulator, "https://storage.googleapis.com")
	o.Region = cmp.Or(o.Region, "auto")
	s, err := newS3Bucket(ctx, at, o)
	if err != nil {
		return nil, err
	}
	const variables = "GOOGLE_APPLICATION_CREDENTIALS, GOOGLE_OAUTH_ACCESS_TOKEN, or GS_ACCESS_KEY_ID and GS_SECRET_ACCESS_KEY"
	s.keys, err = newKeyring(o, variables, func() (source, error) { return googleCredentials(o, o.Endpoint != emulator) })
	return s, err
}

// googleCredentials looks in the environment, and then in gcloud's and gsutil's own files. Those are not for an emulator.
func googleCredentials(o Options, withFiles bool) (source, error) {
	if token := env("GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"); token != "" {
		return fixed(Credentials{Token: token}), nil
	}
	if id := env("GS_ACCESS_KEY_ID"); id != "" {
		return hmacKey(id, env("GS_SECRET_ACCESS_KEY"))
	}
	named := env("GOOGLE_APPLICATION_CREDENTIALS")
	if named == "" && !withFiles {
		return nil, nil
	}
	folder := inHome(".config", "gcloud")
	if data := env("APPDATA"); data != "" {
		folder = filepath.Join(data, "gcloud")
	}
	path := cmp.Or(named, filepath.Join(cmp.Or(env("CLOUDSDK_CONFIG"), folder), "application_default_credentials.json"))
	switch data, err := readSettings(path); {
	case named != "" && data == nil: // people put the key itself there, so it is not quoted
		return nil, badSetting("GOOGLE_APPLICATION_CREDENTIALS is not the path of a UTF-8 file that can be read")
	case err != nil:
		return nil, err
	case data != nil:
		return googleAccount(o, path, data)
	}
	boto, err := readINI(cmp.Or(env("BOTO_CONFIG"), inHome(".boto")))
	if id := boto["Credentials"]["gs_access_key_id"]; id != "" {
		return hmacKey(id, boto["Credentials"]["gs_secret_access_key"])
	}
	return nil, err
}

func hmacKey(id, secret string) (source, error) {
	if secret == "" {
		return nil, badSetting("GS_ACCESS_KEY_ID is set, and GS_SECRET_ACCESS_KEY is not")
	}
	return fixed(Credentials{AccessKeyID: id, SecretAccessKey: secret}), nil
}

// googleAccount reads a file of application default credentials.
func googleAccount(o Options, path string, data []byte) (source, error) {
	var file struct {
		Type         string
		TokenURI     string `json:"token_uri"`
		ClientEmail  string `json:"client_email"`
		PrivateKey   string `json:"private_key"`
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		RefreshToken string `json:"refresh_token"`
	}
	if json.Unmarshal(data, &file) != nil {
		return nil, badSetting("%s is not the JSON of Google's credentials", path)
	}
	endpoint := cmp.Or(file.TokenURI, "https://oauth2.googleapis.com/token")
	switch file.Type {
	case "authorized_user":
		return tokensFrom(o, endpoint, func() (url.Values, error) {
			return url.Values{"grant_type": {"refresh_token"}, "client_id": {file.ClientID}, "client_secret": {file.ClientSecret}, "refresh_token": {file.RefreshToken}}, nil
		})
	case "service_account":
		block, _ := pem.Decode([]byte(file.PrivateKey))
		parsed, _ := x509.ParsePKCS8PrivateKey(cmp.Or(block, new(pem.Block)).Bytes)
		key, ok := parsed.(*rsa.PrivateKey)
		if !ok {
			return nil, badSetting("the private_key in %s is not an RSA key in PKCS #8", path)
		}
		return tokensFrom(o, endpoint, func() (url.Values, error) { return assertion(key, file.ClientEmail, endpoint) })
	}
	return nil, badSetting("%s has credentials of the type %.40q, which is not supported; set GOOGLE_OAUTH_ACCESS_TOKEN, or remote.Options.Credentials", path, file.Type)
}

// assertion returns the grant of RFC 7523: a JSON Web Token that a service account has signed.
func assertion(key *rsa.PrivateKey, account, audience string) (url.Values, error) {
	now := time.Now().Unix()
	claims, _ := json.Marshal(map[string]any{
		"iss": account, "aud": audience, "iat": now, "exp": now + 3600, "scope": "https://www.googleapis.com/auth/devstorage.read_write",
	})
	encode := base64.RawURLEncoding.EncodeToString
	token := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(token))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
	return url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {token + "." + encode(signature)}}, err
}
