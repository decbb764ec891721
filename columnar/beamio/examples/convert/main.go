// Convert copies the paid trips of a Parquet table to a CarbonData table, in a Beam pipeline:
//
//	go run ./examples/convert --input ../../testdata/trips.parquet --output trips.carbondata
//
// It runs on Prism, in this process, unless --runner and --endpoint name a job server.
package main

import (
	"context"
	"flag"
	"log"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism" // and with it the runner "universal"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/beamio"
)

var (
	input  = flag.String("input", "", "a Parquet file, folder or glob, or a store's URL")
	output = flag.String("output", "", "the folder or URL to make")
	runner = flag.String("runner", "prism", "prism, or universal for the job server at --endpoint")
)

type Trip struct {
	ID      int64     `column:"id"`
	Started time.Time `column:"started"`
	City    string    `column:"city"`
	Fare    float64   `column:"fare"`
	Tip     *float64  `column:"tip"`
}

func init() { beamio.Register[Trip]() }

func main() {
	flag.Parse()
	beam.Init()
	if err := convert(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func convert(ctx context.Context) error {
	p, s := beam.NewPipelineWithRoot()
	trips, err := beamio.Read[Trip](s, *input, columnar.Query{Where: columnar.Where("paid")})
	if err != nil {
		return err
	}
	options := &beamio.WriteOptions{Shards: 2}
	options.Format = columnar.CarbonData
	if _, err := beamio.Write[Trip](s, *output, trips, options); err != nil {
		return err
	}
	_, err = beam.Run(ctx, *runner, p)
	return err
}
