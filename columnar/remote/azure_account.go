package remote

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/colophon/colophon/internal/sys/objects"
)

// An azureAccount is what the environment and the az command's file say of one.
type azureAccount struct {
	name, endpoint, suffix string
	Credentials
}

var (
	// azureHost is an account in one of Azure's clouds. The environment's credentials go to no other host that a URL names.
	azureHost = regexp.MustCompile(`^([a-z0-9]+)\.(?:blob|dfs)\.(core\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|fabric\.microsoft\.com)$`)
	azureName = regexp.MustCompile(`^[\w$-]+$`)
)

// newAzure takes container@host/path, container@account/path, host/container/path and container/path.
func newAzure(ctx context.Context, at *location, o Options) (_ objects.Store, err error) {
	c := &container{name: at.host}
	root := at.String()
	host := ""
	switch {
	case at.user != "":
		c.name, host = at.user, at.host
		root = at.scheme + "://" + at.user + "@" + at.host
	case strings.Contains(at.host, "."):
		c.name, at.path, _ = strings.Cut(at.path, "/")
		host = at.host
		root += "/" + c.name
	}
	account, err := loadAzureAccount()
	if err != nil {
		return nil, err
	}
	c.account = cmp.Or(host, account.name)
	if match := azureHost.FindStringSubmatch(strings.ToLower(host)); match != nil {
		c.account, account.suffix = match[1], match[2]
	}
	if account.name != "" && account.name != c.account { // its secrets are not for this one
		account = azureAccount{suffix: account.suffix}
	}
	endpoint := cmp.Or(o.Endpoint, account.endpoint)
	switch {
	case !azureName.MatchString(c.name):
		return nil, badSetting("the URL names no container")
	case c.account == "" && (endpoint == "" || account.AccountKey != ""):
		return nil, badSetting("no account is named: set AZURE_STORAGE_ACCOUNT, or use abfss://container@account.dfs.core.windows.net/path")
	case c.account != "" && !azureName.MatchString(c.account):
		return nil, badSetting("the account is not one of Azure's; for another server, set AZURE_STORAGE_SERVICE_ENDPOINT and use az://container/path")
	}
	c.endpoint, err = parseEndpoint(cmp.Or(endpoint, c.account+".blob."+cmp.Or(account.suffix, "core.windows.net")))
	if err != nil {
		return nil, err
	}
	c.bucket = bucket{newClient(ctx, o, c), objects.Traits{URL: root, Requests: o.Requests, PartBytes: o.PartBytes, MostParts: 50_000}, false}
	c.keys, err = newKeyring(o, "AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, for this account", func() (source, error) {
		switch {
		case at.query != nil:
			return fixed(Credentials{SAS: at.query.Encode()}), nil
		case account.AccountKey != "":
			return fixed(Credentials{AccountKey: account.AccountKey}), nil
		case account.SAS != "":
			return fixed(Credentials{SAS: account.SAS}), nil
		}
		return azureTokens(o)
	})
	return c, err
}

func loadAzureAccount() (a azureAccount, err error) {
	file, err := readINI(filepath.Join(cmp.Or(env("AZURE_CONFIG_DIR"), inHome(".azure")), "config"))
	if err != nil {
		return a, err
	}
	connection := env("AZURE_STORAGE_CONNECTION_STRING")
	a.name = env("AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME")
	a.AccountKey = env("AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY")
	a.SAS = env("AZURE_STORAGE_SAS_TOKEN")
	if saved := file["storage"]; connection == "" && a.Credentials == (Credentials{}) && (a.name == "" || a.name == saved["account"]) {
		connection = saved["connection_string"]
		a.name = saved["account"]
		a.AccountKey = saved["key"]
		a.SAS = saved["sas_token"]
	}
	a.name = cmp.Or(a.name, file["storage"]["account"])
	if connection != "" {
		a, err = parseConnectionString(connection)
	}
	a.endpoint = cmp.Or(a.endpoint, env("AZURE_STORAGE_SERVICE_ENDPOINT"))
	if u, err := parseEndpoint(a.endpoint); err == nil && a.name == "" && azureHost.MatchString(u.Hostname()) {
		a.name, _, _ = strings.Cut(u.Host, ".") // so that a URL of another account does not lead to this one
	}
	return a, err
}

// emulatorAccount is public, and the same for every copy of Azurite.
const emulatorAccount = "AccountName=devstoreaccount1;BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;" +
	"AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="

func parseConnectionString(text string) (azureAccount, error) {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(strings.Trim(text, `"'`), ";") {
		name, value, _ := strings.Cut(pair, "=")
		pairs[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	if strings.EqualFold(pairs["usedevelopmentstorage"], "true") {
		return parseConnectionString(emulatorAccount)
	}
	a := azureAccount{name: pairs["accountname"], endpoint: pairs["blobendpoint"], suffix: pairs["endpointsuffix"]}
	a.AccountKey = pairs["accountkey"]
	a.SAS = pairs["sharedaccesssignature"]
	if a.name == "" && a.endpoint == "" {
		return a, badSetting("Azure's connection string has neither AccountName nor BlobEndpoint")
	}
	return a, nil
}

// azureTokens returns the source of a given token or of a service principal's, or nil.
func azureTokens(o Options) (source, error) {
	if token := env("AZURE_STORAGE_ACCESS_TOKEN", "AZURE_STORAGE_TOKEN"); token != "" {
		return fixed(Credentials{Token: token}), nil
	}
	tenant, id := env("AZURE_TENANT_ID"), env("AZURE_CLIENT_ID")
	secret, tokenFile := env("AZURE_CLIENT_SECRET"), env("AZURE_FEDERATED_TOKEN_FILE")
	if tenant == "" || id == "" || secret == "" && tokenFile == "" {
		return nil, nil
	}
	authority := strings.TrimSuffix(cmp.Or(env("AZURE_AUTHORITY_HOST"), "login.microsoftonline.com"), "/")
	return tokensFrom(o, authority+"/"+escape(tenant)+"/oauth2/v2.0/token", func() (url.Values, error) {
		form := url.Values{"grant_type": {"client_credentials"}, "client_id": {id}, "scope": {"https://storage.azure.com/.default"}}
		if secret != "" {
			form.Set("client_secret", secret)
			return form, nil
		}
		token, err := os.ReadFile(tokenFile) // which is renewed in place
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", strings.TrimSpace(string(token)))
		return form, err
	})
}
