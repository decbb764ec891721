package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// An awsProfile is the settings of the profile in use, from both of AWS's files.
type awsProfile struct {
	name     string
	settings map[string]string
}

func loadAWSProfile() (p awsProfile, err error) {
	named := env("AWS_PROFILE", "AWS_DEFAULT_PROFILE")
	p = awsProfile{cmp.Or(named, "default"), map[string]string{}}
	config, err := readINI(cmp.Or(env("AWS_CONFIG_FILE"), inHome(".aws", "config")))
	if err != nil {
		return p, err
	}
	keys, err := readINI(cmp.Or(env("AWS_SHARED_CREDENTIALS_FILE"), inHome(".aws", "credentials")))
	if err != nil {
		return p, err
	}
	if p.name == "default" {
		maps.Copy(p.settings, config["default"])
	} else if config["profile "+named] == nil && keys[named] == nil {
		return p, badSetting("AWS_PROFILE is %q, which neither AWS's config file nor its credentials file has", named)
	}
	maps.Copy(p.settings, config["profile "+p.name])
	maps.Copy(p.settings, keys[p.name])
	p.settings["s3.endpoint_url"] = config["services "+p.settings["services"]]["s3.endpoint_url"]
	return p, nil
}

func (p awsProfile) region() string {
	return cmp.Or(env("AWS_REGION", "AWS_DEFAULT_REGION"), p.settings["region"], "us-east-1")
}

// endpoint returns "" for AWS's own.
func (p awsProfile) endpoint() string {
	if strings.EqualFold(cmp.Or(env("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), p.settings["ignore_configured_endpoint_urls"]), "true") {
		return ""
	}
	return cmp.Or(env("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), p.settings["s3.endpoint_url"], p.settings["endpoint_url"])
}

// client returns nil unless the profile has certificates of its own.
func (p awsProfile) client() (*http.Client, error) {
	path := cmp.Or(env("AWS_CA_BUNDLE"), p.settings["ca_bundle"])
	if path == "" {
		return nil, nil
	}
	bundle, _ := os.ReadFile(path)
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, badSetting("no certificate can be read from %s, which is AWS's CA bundle", path)
	}
	transport := newTransport()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return &http.Client{Transport: transport}, nil
}

// credentials looks in the order of AWS's own command.
func (p awsProfile) credentials() (source, error) {
	const elsewhere = "which is not supported; use a profile with credential_process = aws configure export-credentials --format process, or remote.Options.Credentials"
	c := Credentials{AccessKeyID: env("AWS_ACCESS_KEY_ID"), SecretAccessKey: env("AWS_SECRET_ACCESS_KEY"), SessionToken: env("AWS_SESSION_TOKEN")}
	if c.AccessKeyID == "" && c.SecretAccessKey == "" {
		for _, key := range []string{"role_arn", "sso_session", "sso_start_url", "login_session"} {
			if p.settings[key] != "" {
				return nil, badSetting("the AWS profile %q has %s, %s", p.name, key, elsewhere)
			}
		}
		c = Credentials{AccessKeyID: p.settings["aws_access_key_id"], SecretAccessKey: p.settings["aws_secret_access_key"], SessionToken: p.settings["aws_session_token"]}
	}
	switch command := p.settings["credential_process"]; {
	case c.AccessKeyID != "" && c.SecretAccessKey != "":
		return fixed(c), nil
	case c.AccessKeyID != "" || c.SecretAccessKey != "":
		return nil, badSetting("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set, in the environment or in the profile %q", p.name)
	case command != "":
		return func(ctx context.Context) (Credentials, error) { return runCredentialProcess(ctx, command) }, nil
	}
	return nil, nil
}

// runCredentialProcess shows neither the command nor what it prints, since both may be secret.
func runCredentialProcess(ctx context.Context, command string) (Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if runtime.GOOS == "windows" {
		process = exec.CommandContext(ctx, "cmd.exe", "/C", command)
	}
	process.WaitDelay = time.Second
	output, err := process.Output()
	if err != nil {
		return Credentials{}, fmt.Errorf("the profile's credential_process failed; run it to see why: %v", cmp.Or(ctx.Err(), err))
	}
	var reply struct {
		Version                                    int
		AccessKeyID, SecretAccessKey, SessionToken string
		Expiration                                 time.Time
	}
	if json.Unmarshal(output, &reply) != nil || reply.Version != 1 || reply.AccessKeyID == "" || reply.SecretAccessKey == "" {
		return Credentials{}, errors.New("the profile's credential_process did not print JSON with Version 1, AccessKeyId and SecretAccessKey")
	}
	return Credentials{AccessKeyID: reply.AccessKeyID, SecretAccessKey: reply.SecretAccessKey, SessionToken: reply.SessionToken, Expires: reply.Expiration}, nil
}
