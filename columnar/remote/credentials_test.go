package remote

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// A recorder is a transport that connects to nothing. It refuses a store's request with the text of
// that, and grants a token that is the text of the form.
type recorder struct{ last *string }

func (c recorder) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if r.Method == http.MethodPost {
		r.ParseForm()
		json.NewEncoder(w).Encode(map[string]any{"access_token": r.URL.String() + "?" + r.PostForm.Encode(), "expires_in": 3600})
	} else {
		*c.last = fmt.Sprint(r.URL, " ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Amz-Security-Token"))
		storetest.Refuse(w, http.StatusForbidden, "AccessDenied")
	}
	return w.Result(), nil
}

// lastRequest returns what a listing sends, under some variables and some files of the home folder.
func lastRequest(t *testing.T, url, variables string, files map[string]string) (request string, err error) {
	home := storetest.ClearEnv(t)
	for _, pair := range strings.Fields(variables) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	for name, text := range files {
		path := filepath.Join(home, name)
		must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	fsys, err := FS(t.Context(), url, &Options{Client: &http.Client{Transport: recorder{&request}}})
	if err == nil {
		_, err = fs.ReadDir(fsys, ".")
	}
	return request, err
}

func TestSettingsAreFoundWhereTheStoresToolsFindThem(t *testing.T) {
	const awsKeys = "AWS_ACCESS_KEY_ID=ENV AWS_SECRET_ACCESS_KEY=s3cr3t "
	const adc = ".config/gcloud/application_default_credentials.json"
	aws := map[string]string{
		".aws/credentials": "\ufeff[default]\r\naws_access_key_id = DEF ; mine\r\naws_secret_access_key = s3cr3t\r\n[work]\r\naws_access_key_id=WORK\r\naws_secret_access_key=s3cr3t\r\n",
		".aws/config": `[profile work]
region = eu-west-1
s3 =
  addressing_style = path
[profile process]
credential_process = echo '{"Version": 1, "AccessKeyId": "RUN", "SecretAccessKey": "s3cr3t", "SessionToken": "lent"}'
services = local
[services local]
s3 =
  endpoint_url = http://localhost:9000
[profile broken]
credential_process = echo s3cr3t
[profile role]
role_arn = arn:aws:iam::1:role/r
`,
	}
	for _, c := range []struct {
		url, variables string
		files          map[string]string
		want           []string // in the request, or else in the error
	}{
		{"s3://bucket/t", "", nil, []string{"https://bucket.s3.us-east-1.amazonaws.com/?", "prefix=t%2F  ", "no credentials were found"}},
		{"s3a://a.b/t", awsKeys + "AWS_REGION=cn-north-1 AWS_SESSION_TOKEN=lent", aws, []string{"https://s3.cn-north-1.amazonaws.com.cn/a.b?", "Credential=ENV/", " lent"}},
		{"s3://bucket", "", aws, []string{"Credential=DEF/"}},
		{"s3://bucket", "AWS_PROFILE=work", aws, []string{"https://s3.eu-west-1.amazonaws.com/bucket?", "Credential=WORK/"}},
		{"s3://bucket", "AWS_PROFILE=process", aws, []string{"http://localhost:9000/bucket?", "Credential=RUN/", " lent"}},
		{"s3://bucket", "AWS_PROFILE=broken", aws, []string{"did not print JSON"}},
		{"s3://bucket", "AWS_PROFILE=role", aws, []string{"has role_arn"}},
		{"s3://bucket", "AWS_PROFILE=wrok", aws, []string{`"wrok"`}},
		{"s3://bucket", "AWS_SECRET_ACCESS_KEY=s3cr3t", nil, []string{"only one of"}},
		{"s3://bucket", "", map[string]string{".aws/credentials": "s3cr3t"}, []string{"credentials, line 1"}},

		{"gs://bucket", awsKeys, nil, []string{"https://storage.googleapis.com/bucket?", "no credentials were found"}},
		{"gs://bucket", "GOOGLE_OAUTH_ACCESS_TOKEN=s3cr3t", nil, []string{"Bearer s3cr3t"}},
		{"gs://bucket", "", map[string]string{".boto": "[Credentials]\ngs_access_key_id=G\ngs_secret_access_key=s3cr3t"}, []string{"GOOG4-HMAC-SHA256 Credential=G/", "/auto/storage/goog4_request"}},
		{"gs://bucket", "", map[string]string{adc: `{"type": "authorized_user", "refresh_token": "s3cr3t"}`}, []string{"Bearer https://oauth2.googleapis.com/token?", "refresh_token=s3cr3t"}},
		{"gs://bucket", "STORAGE_EMULATOR_HOST=localhost:1", map[string]string{adc: `{"type": "authorized_user"}`}, []string{"http://localhost:1/bucket?", "no credentials were found"}},
		{"gs://bucket", "", map[string]string{adc: `{"type": "external_account"}`}, []string{`"external_account", which is not supported`}},
		{"gs://bucket", `GOOGLE_APPLICATION_CREDENTIALS={"private_key":"s3cr3t"}`, nil, []string{"is not the path"}},

		{"abfss://c@acct.dfs.core.windows.net/t", "AZURE_STORAGE_KEY=s3cr3tAA", nil, []string{"https://acct.blob.core.windows.net/c?", "SharedKey acct:"}},
		{"abfss://c@acct.dfs.core.windows.net/t", "AZURE_STORAGE_SERVICE_ENDPOINT=https://other.blob.core.windows.net AZURE_STORAGE_SAS_TOKEN=sig=s3cr3t", nil, []string{"https://acct.blob.core.windows.net/c?", "for this account"}},
		{"abfss://c@acct.dfs.core.windows.net/t", "AZURE_STORAGE_ACCOUNT=other AZURE_STORAGE_KEY=s3cr3tAA", nil, []string{"restype=container  ", "for this account"}},
		{"az://acct.blob.core.windows.net/c/t?sv=1&sig=s3cr3t%2B", "", nil, []string{"prefix=t%2F&", "sig=s3cr3t%2B&sv=1"}},
		{"az://c", "AZURE_STORAGE_CONNECTION_STRING=AccountName=acct;AccountKey=s3cr3tA=;EndpointSuffix=core.chinacloudapi.cn", nil, []string{"https://acct.blob.core.chinacloudapi.cn/c?", "SharedKey acct:"}},
		{"az://c", "", map[string]string{".azure/config": "[storage]\naccount = acct\nsas_token = ?sig=s3cr3t"}, []string{"https://acct.blob.core.windows.net/c?", "sig=s3cr3t"}},
		{"az://c@acct", "AZURE_TENANT_ID=t AZURE_CLIENT_ID=i AZURE_CLIENT_SECRET=s3cr3t", nil, []string{"Bearer https://login.microsoftonline.com/t/oauth2/v2.0/token?", "client_secret=s3cr3t"}},
		{"az://c@acct", "AZURE_STORAGE_KEY=s3cr3t!", nil, []string{"not base64"}},

		{"webhdfs://node/t", "HADOOP_USER_NAME=etl", nil, []string{"http://node:9870/webhdfs/v1/t?", "user.name=etl"}},
		{"swebhdfs://etl@node/t?delegation=s3cr3t", "", nil, []string{"https://node:9871/webhdfs/v1/t?delegation=s3cr3t"}},
	} {
		if runtime.GOOS == "windows" && c.variables == "AWS_PROFILE=process" {
			continue
		}
		t.Run("", func(t *testing.T) {
			request, err := lastRequest(t, c.url, c.variables, c.files)
			for _, want := range c.want {
				if err == nil || strings.Contains(err.Error(), "s3cr3t") || !strings.Contains(request+err.Error(), want) {
					t.Errorf("%s with %s: %s, %v; want %q", c.url, c.variables, request, err, want)
				}
			}
		})
	}
}

func TestAServiceAccountSignsItsGrant(t *testing.T) {
	key := must.Get(rsa.GenerateKey(rand.Reader, 1024))
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(key))}
	file := must.Get(json.Marshal(map[string]string{"type": "service_account", "client_email": "etl@example.com", "private_key": string(pem.EncodeToMemory(block))}))
	request, _ := lastRequest(t, "gs://bucket", "GOOGLE_APPLICATION_CREDENTIALS=~/key.json", map[string]string{"key.json": string(file)})
	_, token, _ := strings.Cut(request, "assertion=")
	token, _, _ = strings.Cut(token, "&")
	parts := strings.Split(token, ".")
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	must.Succeed(t, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], must.Get(base64.RawURLEncoding.DecodeString(parts[2]))))
	if claims := string(must.Get(base64.RawURLEncoding.DecodeString(parts[1]))); !strings.Contains(claims, `"iss":"etl@example.com"`) {
		t.Error(claims)
	}
}

func TestCredentialsAreRenewed(t *testing.T) {
	s := newTestStore(t, "s3")
	s.Put("a", object[:1])
	calls, expires := 0, time.Time{}
	s.options.Credentials = func(context.Context) (Credentials, error) {
		calls++
		return Credentials{AccessKeyID: "id", SecretAccessKey: "s3cr3t", SessionToken: fmt.Sprint(calls), Expires: expires}, nil
	}
	s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
		if r.Header.Get("X-Amz-Security-Token") == "1" {
			storetest.Refuse(w, http.StatusBadRequest, "ExpiredToken")
		} else {
			serve(w, r)
		}
	})
	for _, c := range []struct {
		expires time.Time
		calls   int
	}{{time.Now().Add(time.Hour), 2}, {time.Now(), 5}} {
		expires = c.expires
		fsys := s.fs()
		for range 3 {
			must.Get(fs.ReadFile(fsys, "a"))
		}
		if calls != c.calls {
			t.Errorf("%d calls, want %d", calls, c.calls)
		}
	}
	s.options.Credentials = func(context.Context) (Credentials, error) { return Credentials{}, fs.ErrNotExist }
	if _, err := fs.ReadFile(s.fs(), "a"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing credentials are no missing object: %v", err)
	}
	if text := fmt.Sprintf("%v %+v %#[2]v", Credentials{Token: "s3cr3t"}, &Credentials{SAS: "s3cr3t"}); strings.Contains(text, "s3cr3t") {
		t.Error(text)
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	s := newTestStore(t, "s3")
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s3cr3t")
	s.Put("a", object[:1])
	for _, status := range []int{http.StatusMovedPermanently, http.StatusBadRequest} {
		s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
			switch {
			case strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
				serve(w, r)
			case status == http.StatusBadRequest:
				http.Error(w, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-north-1</Region></Error>", status)
			default:
				w.Header().Set(regionHeader, "eu-north-1")
				w.WriteHeader(status)
			}
		})
		fsys := s.fs()
		must.Get(fs.ReadFile(fsys, "a"))
		must.Get(fs.ReadFile(fsys, "a"))
		if requests, _ := s.Requests(); len(requests) != 3 {
			t.Errorf("%d: %q", status, requests)
		}
	}
}

func TestNoSecretFollowsAStoresRedirect(t *testing.T) {
	var seen atomic.Value
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(fmt.Sprint(r.URL, r.Header))
		w.WriteHeader(http.StatusForbidden)
	}))
	defer other.Close()
	eachStore(t, func(s *testStore) {
		s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, _ http.HandlerFunc) {
			http.Redirect(w, r, other.URL, http.StatusFound)
		})
		for _, c := range []Credentials{{Token: "s3cr3t"}, {SAS: "sig=s3cr3t"}, {AccessKeyID: "s3cr3t", SecretAccessKey: "s3cr3t", SessionToken: "s3cr3t"}} {
			seen.Store("")
			s.options.Credentials = fixed(c)
			_, err := fs.ReadFile(s.fs(), "a")
			if !errors.Is(err, fs.ErrPermission) || seen.Load() == "" || strings.Contains(fmt.Sprint(err, seen.Load()), "s3cr3t") {
				s.Errorf("%v; the other host saw %s", err, seen.Load())
			}
		}
	})
}
