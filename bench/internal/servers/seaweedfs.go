package servers

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The one identity that SeaweedFS knows. It refuses all other requests.
const (
	AccessKey = "colophon"
	SecretKey = "made/up+secret"
	Region    = "us-east-1"
)

// SeaweedFS starts the program weed as an S3 server, with its files in dir.
func SeaweedFS(dir string) (*Server, error) {
	const identities = `{"identities": [{"name": "tester", "actions": ["Admin"], "credentials": [{"accessKey": %q, "secretKey": %q}]}]}`
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), fmt.Appendf(nil, identities, AccessKey, SecretKey), 0o600); err != nil {
		return nil, err
	}
	ports, err := freePorts(8)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("weed", "-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.minFreeSpace=100MiB",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	var sockets []string
	for i, service := range []string{"s3", "filer", "master", "volume"} {
		cmd.Args = append(cmd.Args, "-"+service+".port="+ports[i], "-"+service+".port.grpc="+ports[4+i])
		sockets = append(sockets, "/tmp/seaweedfs-"+service+"-grpc-"+ports[4+i]+".sock")
	}
	filer := "http://127.0.0.1:" + ports[1]
	s, err := start(dir, cmd, ports[0], func() error {
		// A bucket is a folder of the filer, which can store a file once a volume server has joined.
		if _, err := call(http.MethodGet, "http://127.0.0.1:"+ports[0]+"/status", ""); err != nil {
			return err
		}
		if _, err := call(http.MethodPut, filer+"/ready", "yes"); err != nil {
			return err
		}
		_, err := call(http.MethodPost, filer+"/buckets/"+Bucket+"/.uploads/", "")
		return err
	})
	if err != nil {
		return nil, err
	}
	s.litter = sockets
	s.Unfinished = func() (int, error) {
		listing, err := call(http.MethodGet, filer+"/buckets/"+Bucket+"/.uploads/", "")
		return strings.Count(listing, `"FullPath"`), err
	}
	return s, nil
}

// S3Env returns the variables that lead AWS's clients, and Colophon's gs://, to an S3 server
// at address and to nothing else.
func S3Env(address string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL":            "http://" + address,
		"AWS_ENDPOINT_URL_S3":         "http://" + address,
		"AWS_REGION":                  Region,
		"AWS_ACCESS_KEY_ID":           AccessKey,
		"AWS_SECRET_ACCESS_KEY":       SecretKey,
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"STORAGE_EMULATOR_HOST":       address,
		"GS_ACCESS_KEY_ID":            AccessKey,
		"GS_SECRET_ACCESS_KEY":        SecretKey,
	}
}
