package servers

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	//go:embed pom.xml
	pom []byte
	//go:embed Hadoop.java
	source []byte
)

// HadoopUser owns the cluster.
const HadoopUser = "colophon"

// A Cluster is a name node and a data node. Its Address is that of WebHDFS.
type Cluster struct {
	*Server
	dir, classPath, rpcPort string
}

// HDFS starts Hadoop's mini cluster, which Maven fetches, with its files in dir.
func HDFS(dir string) (*Cluster, error) {
	err := errors.Join(os.WriteFile(filepath.Join(dir, "pom.xml"), pom, 0o644), os.WriteFile(filepath.Join(dir, "Hadoop.java"), source, 0o644))
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir}
	if err := c.run(exec.Command("mvn", "-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=jars")); err != nil {
		return nil, err
	}
	jars, err := os.ReadFile(filepath.Join(dir, "jars"))
	if err != nil {
		return nil, err
	}
	c.classPath = "." + string(filepath.ListSeparator) + string(jars)
	if err := c.run(exec.Command("javac", "-proc:none", "-cp", c.classPath, "Hadoop.java")); err != nil {
		return nil, err
	}
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	c.rpcPort = ports[1]
	c.Server, err = start(dir, c.java("serve", ports[0]), ports[0], func() error {
		_, err := call(http.MethodGet, "http://127.0.0.1:"+ports[0]+"/webhdfs/v1/"+Bucket+"?op=GETFILESTATUS&user.name="+HadoopUser, "")
		return err
	})
	return c, err
}

// Copy has Hadoop's own client "put" a local folder at a path of the cluster, or "get" it from there.
func (c *Cluster) Copy(direction, path, local string) error {
	return c.run(c.java(direction, path, local))
}

func (c *Cluster) java(args ...string) *exec.Cmd {
	cmd := exec.Command("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir="+c.dir,
		"--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", c.classPath, "Hadoop", c.rpcPort)
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = append(os.Environ(), "HADOOP_USER_NAME="+HadoopUser, "LC_ALL=C.UTF-8")
	return cmd
}

func (c *Cluster) run(cmd *exec.Cmd) error {
	cmd.Dir = c.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, out)
	}
	return nil
}
