package servers

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// Account is the one that Azurite knows.
const Account = "colophon"

const accountSecret = "a made-up key"

// AccountKey is the shared key of Account.
var AccountKey = base64.StdEncoding.EncodeToString([]byte(accountSecret))

// Azurite starts the program azurite-blob, which keeps its blobs in memory.
func Azurite(dir string) (*Server, error) {
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	// A peer's library may be newer than Azurite, which would refuse it for that alone.
	cmd := exec.Command("azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", ports[0],
		"--disableTelemetry", "--inMemoryPersistence", "--silent", "--skipApiVersionCheck")
	cmd.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+Account+":"+AccountKey)
	container := "http://127.0.0.1:" + ports[0] + "/" + Account + "/" + Bucket + "?restype=container&" + SAS("lc")
	s, err := start(dir, cmd, ports[0], func() error {
		_, err := call(http.MethodPut, container, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Unfinished = func() (int, error) {
		all, allErr := call(http.MethodGet, container+"&comp=list&include=uncommittedblobs", "")
		whole, err := call(http.MethodGet, container+"&comp=list", "")
		return strings.Count(all, "<Blob>") - strings.Count(whole, "<Blob>"), errors.Join(allErr, err)
	}
	return s, nil
}

// SAS returns a shared access signature for the account, with permissions such as "rl".
func SAS(permissions string) string {
	const services, resources, expiry, version = "b", "sco", "2999-01-01T00:00:00Z", "2019-12-12"
	mac := hmac.New(sha256.New, []byte(accountSecret))
	mac.Write([]byte(strings.Join([]string{Account, permissions, services, resources, "", expiry, "", "", version, ""}, "\n")))
	signature := base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return url.Values{"sp": {permissions}, "ss": {services}, "srt": {resources}, "se": {expiry}, "sv": {version}, "sig": {signature}}.Encode()
}

// AzureEnv returns the variables that lead Colophon's az:// to Azurite at address.
func AzureEnv(address string) map[string]string {
	return map[string]string{
		"AZURE_STORAGE_SERVICE_ENDPOINT": "http://" + address + "/" + Account,
		"AZURE_STORAGE_ACCOUNT":          Account,
		"AZURE_STORAGE_KEY":              AccountKey,
	}
}
