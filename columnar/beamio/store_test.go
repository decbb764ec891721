package beamio

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// Building a pipeline makes no request, so these hosts are never asked.
func TestURLWithASecretIsRefused(t *testing.T) {
	storetest.ClearEnv(t)
	_, s := beam.NewPipelineWithRoot()
	rows := beam.CreateList(s, sales(1))
	for _, url := range []string{
		"az://box/t?sv=1&sig=hunter2", "webhdfs://127.0.0.1:1/t?delegation=hunter2", "s3://key:hunter2@bucket/t",
		"s3://key:hun/hunter2@bucket/t", "https://127.0.0.1/t?X-Amz-Signature=hunter2", "https://127.0.0.1/hunter2",
	} {
		_, readErr := Read[sale](s, url, columnar.Query{})
		_, writeErr := Write[sale](s, url, rows, nil)
		if readErr == nil || writeErr == nil || strings.Contains(fmt.Sprint(readErr, writeErr), "hunter2") {
			t.Errorf("%s: got %v and %v", url, readErr, writeErr)
		}
	}
	for _, url := range []string{"az://box/t", "s3://bucket/year=202?/month=1", "gs://bucket", "webhdfs://me@127.0.0.1:1/a@b"} {
		must.Succeed(t, checkPath(url))
	}
}

func TestWorkersFindTheirOwnCredentials(t *testing.T) {
	p := newPlace(t, "s3")
	t.Setenv("AWS_ACCESS_KEY_ID", "made-up-id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
	defer RegisterRemote(*remoteOptions.Load())
	RegisterRemote(func(string) *remote.Options {
		return &remote.Options{Credentials: func(context.Context) (remote.Credentials, error) {
			return remote.Credentials{AccessKeyID: "made-up-role", SecretAccessKey: "made-up-too"}, nil
		}}
	})
	var unsigned atomic.Int64
	p.server.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
		if !strings.Contains(r.Header.Get("Authorization"), "made-up-role") {
			unsigned.Add(1)
		}
		serve(w, r)
	})
	must.Get(runWrite(t, p.path, sales(10), columnar.WriterOptions{}))
	got, _, err := runRead[sale](t, p.path, columnar.Query{})
	must.Succeed(t, err)
	checkRows(t, got, sales(10))
	if unsigned.Load() > 0 {
		t.Errorf("%d requests lack the callback's key", unsigned.Load())
	}

	pipeline, s := beam.NewPipelineWithRoot()
	must.Get(Write[sale](s, p.path+"2", must.Get(Read[sale](s, p.path, columnar.Query{})), nil))
	edges, _, err := pipeline.Build()
	must.Succeed(t, err)
	var sent strings.Builder
	for _, e := range edges {
		if e.DoFn != nil {
			sent.WriteString(must.Get(graphx.EncodeMultiEdge(e)).String())
		}
	}
	if !strings.Contains(sent.String(), p.path) || strings.Contains(sent.String(), "made-up") {
		t.Errorf("the pipeline should have the path and no credential: %s", &sent)
	}
}
